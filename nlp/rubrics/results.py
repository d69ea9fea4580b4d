"""Each answer's marks and grade, from the guides of a rubric and the teacher's own marks."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from nlp.reading.wording import wording_of
from nlp.rubrics.guide import SURE, CriterionGuide, answers_to_ask
from nlp.rubrics.totals import Scale
from nlp.rubrics.types import Criterion, Mark, MarkHint, RubricAnswer, RubricResult
from nlp.types import Options, Suggestion

DISPUTED = "The same wording has been given different marks."


def rubric_results(
    rubric: Sequence[Criterion],
    guides: Sequence[CriterionGuide],
    answers: Sequence[RubricAnswer],
    options: Options = Options(),  # noqa: B008 (it is frozen)
    sure_from: float = SURE,
) -> list[RubricResult]:
    """Return one result for each answer. `guides` has one for each criterion, made from these answers."""
    if not rubric or len(guides) != len(rubric):
        raise ValueError("A rubric needs at least one criterion, and a guide for each.")
    if any(len(answer.marks) not in (0, len(rubric)) for answer in answers):
        raise ValueError("An answer needs a mark or None for every criterion, or no marks at all.")
    if not answers:
        return []
    wordings = [wording_of(answer.text) for answer in answers]
    columns = []
    marks = []
    for number, guide in enumerate(guides):
        given = [answer.marks[number] if answer.marks else None for answer in answers]
        hints, commonest_marks = _hints(guide, wordings, given, sure_from)
        columns.append(hints)
        marks.append(commonest_marks)

    scale = Scale(rubric)
    p_pass = scale.p_pass([np.array([hint.probabilities for hint in hints]) for hints in columns], options)
    ranks = {wording: rank for rank, wording in enumerate(answers_to_ask(guides, marks), 1)}
    results = []
    for wording, own, chance in zip(wordings, zip(*columns, strict=True), p_pass.tolist(), strict=True):
        # A blank has made no mistake, but earns nothing for that.
        is_unmarked_blank = not wording and not any(hint.mark for hint in own)
        score = 0.0 if is_unmarked_blank else scale.score([hint.mark for hint in own])
        chance = 0.0 if is_unmarked_blank else chance
        results.append(RubricResult(own, score, chance, _suggestion(chance, own, options), ranks.pop(wording, None)))
    return results


def _hints(
    guide: CriterionGuide, wordings: list[str], given: list[Mark | None], sure_from: float
) -> tuple[list[MarkHint], dict[str, Mark]]:
    """Return each answer's hint, and the marks that were learned from."""
    possible = range(len(guide.levels) + 1)
    if not {None, *possible}.issuperset(given):
        raise ValueError(f"This criterion's marks go from 0 to {possible[-1]}.")
    votes: dict[str, Counter[Mark]] = defaultdict(Counter)
    for wording, mark in zip(wordings, given, strict=True):
        if mark is not None:
            votes[wording][mark] += 1
    marks = {wording: max(possible, key=own.__getitem__) for wording, own in votes.items()}
    certain = [MarkHint(tuple(float(other == mark) for other in possible), sure=True) for mark in possible]
    hints = {**guide.advise(marks, sure_from).hints, "": certain[0]}
    for wording, own in votes.items():
        if len(own) > 1 and wording:
            hints[wording] = MarkHint(tuple(own[mark] / own.total() for mark in possible), False, DISPUTED)
    own_hints = [
        hints[wording] if mark is None else certain[mark] for wording, mark in zip(wordings, given, strict=True)
    ]
    return own_hints, marks


def _suggestion(p_pass: float, hints: Sequence[MarkHint], options: Options) -> Suggestion:
    if any(hint.reason for hint in hints):
        return "unsure"
    if p_pass >= options.pass_above:
        return "pass"
    return "fail" if p_pass <= options.fail_below else "unsure"
