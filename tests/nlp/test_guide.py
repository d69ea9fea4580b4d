"""Guided grading, and model outputs in a caller's store. The answers and their labels are model-written."""

import subprocess
import sys

import pytest

from lti_tool.settings import Settings
from nlp import Answer, Engine, Hint, Question, wording_of
from nlp.guide import Guide
from nlp.models import ENCODER, JUDGES, REVIEWER, model_folder

PLANTS = Question("What do plants need for photosynthesis?", ("sunlight",))
CLASS = ["sunlight", "Sunlight.", "light from the sun", "soil", "good soil", "rich soil", "bees", "honey bees", " "]
RIGHT, HALF, WRONG = 7, 0, 3
SCORES = {RIGHT: 1, HALF: 0.5, WRONG: 0}


class Store(dict):
    def get_many(self, keys):
        return {key: self[key] for key in keys if key in self}

    def put_many(self, items):
        self.update(items)


@pytest.fixture(scope="module")
def guide(shared_engine):
    return shared_engine.analyse(PLANTS, [Answer(text) for text in CLASS]).guide


def test_it_suggests_the_teachers_marks(guide):
    advice = guide.advise({"soil": HALF, "bees": WRONG, "nobody wrote this": RIGHT}, SCORES)
    marks = {wording: hint.mark for wording, hint in advice.hints.items()}
    assert marks == {
        **dict.fromkeys(["sunlight", "light from the sun"], RIGHT),
        **dict.fromkeys(["soil", "good soil", "rich soil"], HALF),
        **dict.fromkeys(["bees", "honey bees", ""], WRONG),
    }
    assert advice.hints["good soil"].nearest == "soil"
    assert set(advice.ask) == set(marks) - {"soil", "bees", ""}


def test_failing_its_neighbours_leaves_what_the_key_favours_unsure(shared_engine):
    failed = [f"sunlight {when}" for when in ("at noon", "at dawn", "at dusk", "in May", "in June", "in July")]
    failed += [f"{text} only" for text in failed]
    guide = shared_engine.analyse(PLANTS, [Answer(text) for text in [*failed, "sunlight in April"]]).guide
    hint = guide.advise({wording_of(text): WRONG for text in failed}, SCORES).hints[wording_of("sunlight in April")]
    assert hint.p_pass < 0.5 and hint.suggestion == "unsure"


def test_it_agrees_with_the_engine_after_a_round_trip(shared_engine, guide):
    advice = Guide.from_bytes(guide.to_bytes()).advise({"soil": RIGHT}, SCORES)
    results = shared_engine.analyse(PLANTS, [Answer(text, 1 if text == "soil" else None) for text in CLASS]).results
    for text, result in zip(CLASS, results, strict=True):
        hint = advice.hints[wording_of(text)]
        assert (hint.p_pass, hint.suggestion, hint.nearest) == (result.p_pass, result.suggestion, result.nearest)
        assert result.ask_rank is None or advice.ask[result.ask_rank - 1] == wording_of(text)


def test_grading_all_that_it_asks_leaves_nothing_wrong(guide):
    marks, expected = {}, []
    while (advice := guide.advise(marks, SCORES)).ask:
        expected.append(advice.expected_wrong)
        marks[advice.ask[0]] = RIGHT if "light" in advice.ask[0] else WRONG
    assert len(marks) == 7
    assert expected[0] > expected[-1] > advice.expected_wrong == 0


def test_without_key_or_marks_it_only_asks(shared_engine):
    advice = shared_engine.analyse(Question(), [Answer("soil"), Answer("bees")]).guide.advise({}, SCORES)
    assert set(advice.hints.values()) == {Hint(None, "unsure", None, None)}
    assert sorted(advice.ask) == ["bees", "soil"]


def test_only_blanks_or_no_answers(shared_engine):
    assert shared_engine.analyse(PLANTS, []).guide is None
    guide = Guide.from_bytes(shared_engine.analyse(PLANTS, [Answer("")]).guide.to_bytes())
    assert guide.advise({}, SCORES).hints == {"": Hint(0, "fail", WRONG, None, score=0)}


def test_it_needs_only_numpy():
    code = "import sys, nlp.guide; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in loaded
    assert not {"scipy", "sklearn", "onnxruntime", "simplemma"} & set(loaded)


def test_chunks_read_into_a_store_leave_an_analysis_only_the_review(tmp_path):
    store, reader = Store(), Engine(Settings().models_dir, tmp_path / "cache")
    reader.read(PLANTS, CLASS[:4], store)
    reader.read(PLANTS, CLASS[4:], store)
    # The other models' folders have no graph, so that running one of them fails.
    for model in (ENCODER, *JUDGES.values()):
        (tmp_path / model.folder_name).mkdir()
    reviewer = model_folder(REVIEWER, Settings().models_dir)
    (tmp_path / REVIEWER.folder_name).symlink_to(reviewer)
    (tmp_path / JUDGES["english"].folder_name / "tokenizer.json").symlink_to(reviewer / "tokenizer.json")
    only_reviewing = Engine(tmp_path, tmp_path / "cache")
    results = only_reviewing.analyse(PLANTS, [Answer(text) for text in CLASS], store=store).results
    assert results[2].p_pass > 0.5 > results[3].p_pass
    assert not (tmp_path / "cache").exists()
