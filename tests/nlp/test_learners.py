"""Both pipelines' learners, partial credit, and what a guide stores. The answers and their labels are model-written."""

import io
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from nlp import Answer, Options, Question
from nlp.guide import FEW_GRADES, OPEN_MARK, Guide, UnknownGuide
from nlp.learning.learner import learner_of
from nlp.learning.space import Space
from nlp.models import ENTAILMENT, REVIEWER

KINDS = ["gaussian-process", "svm"]
PIPELINES = [Options(), Options(pipeline="passfail")]
PLANTS = Question("What do plants need for photosynthesis?", ("sunlight",))
CLASS = ["sunlight", "light from the sun", "they need sunlight", "soil", "good soil", "bees", "honey bees", ""]
FULL, MOST, NONE = 1, 2, 3
SCORES = {FULL: 1.0, MOST: 0.75, NONE: 0.0}
# Wordings 0 to 9, 10 to 19 and 20 to 29 each say one thing.
IDEAS = np.repeat(np.arange(3), 10)
POINTS = (5 * np.eye(3)[IDEAS] + np.random.default_rng(0).normal(0, 0.1, (30, 3))).astype(np.float32)
SPACE = Space(POINTS, (POINTS**2).sum(axis=1))


def fit(kind, prior, grades):
    rows = np.array(list(grades), int)
    passed = np.array(list(grades.values()), bool)
    return learner_of(kind, SPACE, prior).fit(rows, passed, SPACE.distances(np.arange(30), rows))


def made_up_guide(kind):
    """The key is sure that the first two ideas pass, and that the third fails."""
    wordings = [f"{'abc'[idea] * 5} {letter * 5}" for idea, letter in zip(IDEAS, 3 * "defghijklm", strict=True)]
    probits = np.where(IDEAS < 2, 2.5, -2.5)
    points = np.vstack([POINTS, POINTS[0]])
    return Guide(
        kind=kind,
        wordings=wordings,
        shown=[*wordings, wordings[0]],
        blanks=0,
        counts=np.ones(30, int),
        prior=np.array([probits, probits]),
        prior_score=np.where(IDEAS < 2, 0.8, 0.1),
        suspect=np.zeros(30, bool),
        reasons=[None] * 30,
        space=Space(points, (points**2).sum(axis=1)),
    )


def advise(guide, marks, scores=SCORES):
    hints = guide.advise({guide.wordings[row]: mark for row, mark in marks.items()}, scores).hints
    return [hints[wording] for wording in guide.wordings]


@pytest.mark.parametrize("kind", KINDS)
def test_without_grades_a_learner_gives_its_prior(kind):
    prior = np.linspace(-2, 2, 30)
    assert fit(kind, prior, {}).predict() == pytest.approx(ndtr(prior), abs=0.005)


@pytest.mark.parametrize("kind", KINDS)
def test_one_grade_overrules_the_prior_for_its_idea_alone(kind):
    p_pass = fit(kind, np.full(30, 1.0), {0: False}).predict()
    assert p_pass[IDEAS == 0].max() < 0.5 < p_pass[IDEAS > 0].min()


@pytest.mark.parametrize("kind", KINDS)
def test_the_first_asks_are_of_different_ideas(kind):
    asked = fit(kind, np.zeros(30), {}).most_informative(np.arange(30), np.ones(30), np.ones(30), 3)
    assert sorted(IDEAS[asked]) == [0, 1, 2]


@pytest.mark.parametrize("kind", KINDS)
def test_a_sure_pass_waits_while_two_passing_marks_could_fit(kind):
    guide = made_up_guide(kind)
    whole = advise(guide, {1: FULL, 11: FULL, 12: FULL, 13: FULL, 21: NONE})
    assert whole[19].suggestion == "pass"
    partial = advise(guide, {1: FULL, 11: FULL, 12: MOST, 13: MOST, 21: NONE})
    assert partial[19].p_pass == whole[19].p_pass
    assert (partial[19].suggestion, partial[19].reason) == ("unsure", OPEN_MARK)
    assert (partial[29].suggestion, partial[29].score) == ("fail", 0)
    assert (partial[0].suggestion, partial[0].mark) == ("pass", FULL)


@pytest.mark.parametrize("kind", KINDS)
def test_each_idea_gets_the_score_that_she_gave_it(kind):
    grades = {1: FULL, 2: FULL, 11: MOST, 12: MOST, 13: MOST, 21: NONE}
    assert len(grades) >= FEW_GRADES
    hints = advise(made_up_guide(kind), grades)
    assert [(hint.mark, hint.score) for hint in hints[9::10]] == [(FULL, 1), (MOST, 0.75), (NONE, 0)]


def test_the_keys_own_wording_keeps_full_marks_among_partial_ones():
    hint = advise(made_up_guide("svm"), dict.fromkeys(range(1, 8), MOST))[0]
    assert (hint.suggestion, hint.score, hint.mark) == ("pass", 1, FULL)


def test_partial_credit_is_suggested_before_any_grade():
    guide = made_up_guide("svm")
    hints = advise(replace(guide, prior=guide.prior / 5), {})
    assert (hints[9].suggestion, hints[9].score, hints[9].mark) == ("unsure", 0.8, MOST)


def test_neighbours_choose_between_marks_of_the_same_worth():
    hints = advise(made_up_guide("svm"), {1: 7, 11: 8}, {7: 1.0, 8: 1.0})
    assert [hint.mark for hint in hints[9::10]] == [7, 8, None]


@pytest.mark.parametrize("options", PIPELINES)
def test_a_stored_guide_gives_the_engines_results(shared_engine, options):
    answers = [Answer(text, 0.75 if text == "soil" else None) for text in CLASS]
    analysis = shared_engine.analyse(PLANTS, answers, options)
    hints = Guide.from_bytes(analysis.guide.to_bytes()).advise({"soil": MOST}, SCORES, options).hints
    for text, result in zip(CLASS, analysis.results, strict=True):
        for field in ("p_pass", "suggestion", "score", "reason"):
            assert getattr(hints[text], field) == getattr(result, field)


@pytest.mark.parametrize("texts", [[], [""], ["+"], ["soil", "soil"]])
def test_the_svm_takes_the_smallest_classes(shared_engine, texts):
    results = shared_engine.analyse(PLANTS, [Answer(text) for text in texts], PIPELINES[1]).results
    assert [result.p_pass < 0.5 for result in results] == [True] * len(texts)


def test_the_shipped_svm_has_a_say_before_any_grade(shared_engine):
    answers = [Answer(text) for text in CLASS[:-1]]
    passfail = shared_engine.analyse(PLANTS, answers, PIPELINES[1]).results
    assert [result.p_pass > 0.5 for result in passfail] == 3 * [True] + 4 * [False]
    # Its say is greatest where the key's own scorer is in doubt.
    doubtful = [Answer("they need energy from the sky and something to drink")]
    (groups,), (passfail,) = (shared_engine.analyse(PLANTS, doubtful, options).results for options in PIPELINES)
    assert passfail.p_pass != pytest.approx(groups.p_pass, abs=0.005)


@pytest.mark.parametrize("kind", KINDS)
def test_only_a_passfail_guide_loads_scikit_learn(kind):
    code = """
import sys
from nlp.guide import Guide
Guide.from_bytes(sys.stdin.buffer.read()).advise({}, {})
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", code], input=made_up_guide(kind).to_bytes()).split()
    assert (b"sklearn.svm" in loaded) == (b"scipy" in loaded) == (kind == "svm")


@pytest.mark.parametrize("change", [None, {"format": 1}, {"kind": "forest"}])
def test_a_guide_from_another_release_is_refused(change):
    arrays = dict(np.load(io.BytesIO(made_up_guide("svm").to_bytes())))
    header = json.loads(arrays.pop("header").tobytes())
    if change:
        arrays["header"] = np.frombuffer(json.dumps(header | change).encode(), np.uint8)
    file = io.BytesIO()
    np.savez(file, **arrays)
    with pytest.raises(UnknownGuide):
        Guide.from_bytes(file.getvalue())


def test_groups_come_before_any_entailment_and_change_no_result(shared_engine, monkeypatch):
    answers = [Answer(text) for text in CLASS]
    plain = shared_engine.analyse(PLANTS, answers)
    events = []
    entail = type(shared_engine._inference).entail
    monkeypatch.setattr(type(shared_engine._inference), "entail", lambda *call: events.append(None) or entail(*call))
    assert shared_engine.analyse(PLANTS, answers, on_groups=events.append) == plain
    early, *entailments = events
    assert set(entailments) == {None}
    assert early.results[3].cluster == early.results[4].cluster != early.results[5].cluster
    assert {result.p_pass for result in early.results} == {None}


def test_better_groups_come_before_any_review_and_change_no_result(shared_engine, monkeypatch):
    answers = [Answer(text) for text in CLASS]
    plain = shared_engine.analyse(PLANTS, answers)
    events = []
    entail = type(shared_engine._inference).entail
    monkeypatch.setattr(type(shared_engine._inference), "entail", lambda *call: events.append(call[1]) or entail(*call))
    assert shared_engine.analyse(PLANTS, answers, on_better_groups=events.append) == plain
    *judges, early, reviewer = events
    assert (set(judges), reviewer) == ({ENTAILMENT["en"]}, REVIEWER)
    assert early.results[3].cluster == early.results[4].cluster != early.results[0].cluster


def test_leaving_out_the_groups_changes_no_suggestion(shared_engine):
    answers = [Answer(text) for text in CLASS]
    grouped = shared_engine.analyse(PLANTS, answers).results
    alone = shared_engine.analyse(PLANTS, answers, grouped=False)
    assert alone.results == [replace(result, cluster=None, subcluster=None, typicality=1) for result in grouped]
    assert alone.clusters == []


def test_where_answers_have_parts_the_first_asks_are_those_that_lose_points():
    guide = replace(made_up_guide("gaussian-process"), prior_score=np.array([0.95, 0.5, 0.9])[IDEAS], has_parts=True)
    stored = Guide.from_bytes(guide.to_bytes())
    asked = [guide.wordings.index(wording) for wording in stored.advise({}, SCORES).ask[:2]]
    assert IDEAS[asked].tolist() == [1, 2]
