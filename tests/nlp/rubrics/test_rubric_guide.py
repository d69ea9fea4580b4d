"""Learning, asking and adding up, on made-up evidence."""

import subprocess
import sys

import numpy as np
import pytest

from nlp import Criterion, Level, RubricAnswer
from nlp.rubrics.belief import Evidence
from nlp.rubrics.guide import CriterionGuide, answers_to_ask
from nlp.rubrics.results import rubric_results

#: Two kinds of answer, far apart.
WORDINGS = ["near one", "near two", "near three", "far one", "far two", "far three"]
PLACES = np.array([[0.0], [0.1], [0.2], [3.0], [3.1], [3.2]])
ITEM = Criterion.item("It is so")


def guide_of(*levels, opposed=False, entailed=True):
    evidence = [
        Evidence(np.zeros(6) + log_odds, PLACES, np.full(6, opposed), np.full(6, entailed)) for log_odds in levels
    ]
    return CriterionGuide(WORDINGS, np.ones(6, int), evidence)


def test_without_ticks_the_probability_is_the_evidence():
    advice = guide_of([4, -4, 1, 0, 4, 4]).advise({})
    assert advice.hints["near three"].probability == pytest.approx(1 / (1 + np.exp(-1)))
    assert advice.ask == ["far one", "near three"]


def test_ticks_carry_to_similar_answers():
    hints = guide_of(0).advise({"near one": 1, "far one": 0, "unknown": 1}).hints
    assert hints["near one"].probabilities == (0, 1)
    assert hints["near two"].probability > 0.8 > 0.2 > hints["far two"].probability


def test_the_first_answers_asked_for_are_of_different_kinds():
    asked = answers_to_ask([guide_of(0)], [{}])
    assert sorted(asked) == sorted(WORDINGS)
    assert {wording.split()[0] for wording in asked[:2]} == {"near", "far"}


def test_an_answer_is_asked_for_until_all_its_ticks_are_decided():
    everything = dict.fromkeys(WORDINGS, 1)
    assert answers_to_ask([guide_of(0)] * 2, [everything, dict.fromkeys(WORDINGS[1:], 0)]) == WORDINGS[:1]
    assert answers_to_ask([guide_of(0)], [everything]) == []


def test_the_highest_level_reached_is_the_mark():
    guide = guide_of([-5, 5, 5, 0, 0, 0], [-5, -5, 5, 0, 0, 0])
    assert [guide.advise({}).hints[wording].mark for wording in WORDINGS[:3]] == [0, 1, 2]
    assert guide.advise({"far one": 1}).hints["far two"].mark == 1


def test_an_opposed_passage_is_held_back_with_a_reason_until_she_ticks_it():
    hints = guide_of(6, opposed=True).advise({"near one": 1}).hints
    assert (hints["near one"].sure, hints["near two"].sure) == (True, False)
    assert "opposite" in hints["near two"].reason


def test_resemblance_and_a_narrow_margin_are_sure_only_after_a_few_ticks():
    assert not guide_of(2.5).advise({}).hints["far three"].sure
    guide = guide_of(6, entailed=False)
    assert "may not say all" in guide.advise({}).hints["far three"].reason
    assert guide.advise(dict.fromkeys(WORDINGS[:5], 1)).hints["far three"].sure


def test_a_stored_guide_gives_the_same_advice():
    guide = guide_of(1, -1)
    assert CriterionGuide.from_bytes(guide.to_bytes()).advise({"far one": 2}) == guide.advise({"far one": 2})


def test_advice_needs_no_models_or_scipy():
    code = "import sys, nlp.rubrics.results; assert not {'scipy', 'sklearn', 'onnxruntime'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_grade_is_the_share_of_the_points_held_between_0_and_1():
    rubric = [Criterion((Level("Some", 1), Level("All", 3))), Criterion.item("More", 2), Criterion.item("Wrong", -2)]
    answers = [RubricAnswer(text, marks) for text, marks in zip(WORDINGS, [(2, 1, 1), (1, 0, 1)], strict=False)]
    answers += [RubricAnswer("far one", (2, None, 0)), RubricAnswer(" ")]
    results = rubric_results(rubric, [guide_of(0, 0), guide_of(0), guide_of(0)], answers)
    assert [result.score for result in results] == pytest.approx([0.6, 0, results[2].score, 0])
    assert [result.suggestion for result in results] == ["pass", "fail", "pass", "fail"]


def test_a_pass_is_as_likely_as_the_ticks_that_it_needs():
    (result,) = rubric_results([ITEM] * 2, [guide_of(0)] * 2, [RubricAnswer("far one")])
    assert (result.p_pass, result.suggestion) == (pytest.approx(0.25), "unsure")


def test_mistakes_alone_start_from_full_marks_except_for_a_blank():
    answers = [RubricAnswer("near one", (0,)), RubricAnswer("far one", (1,)), RubricAnswer("")]
    results = rubric_results([Criterion.item("Wrong", -0.25)], [guide_of(0)], answers)
    assert [result.score for result in results] == [1, 0.75, 0]


def test_a_wording_ticked_both_ways_leaves_its_other_answers_unsure():
    answers = [RubricAnswer("far one", (1,)), RubricAnswer("Far one.", (0,)), RubricAnswer("far one")]
    hints = [result.hints[0] for result in rubric_results([ITEM], [guide_of(5)], answers)]
    assert [(hint.probability, hint.sure) for hint in hints] == [(1, True), (0, True), (0.5, False)]


@pytest.mark.parametrize("marks", [(2,), (-1,), (1, 1)])
def test_marks_that_the_rubric_lacks_are_refused(marks):
    with pytest.raises(ValueError, match="mark"):
        rubric_results([ITEM], [guide_of(0)], [RubricAnswer("far one", marks)])
