"""Asking a criterion's stored guide what follows from the teacher's marks. It needs no worker and no model."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.rubrics import Criterion
from lti_tool.db.suggestions import StoredGuide
from lti_tool.grading.marking import standing, suggested
from lti_tool.grading.marking.engine_settings import options_of
from lti_tool.grading.marking.examples import examples_of
from lti_tool.grading.suggesting import bases, reasons
from nlp.guide import Guide
from nlp.reading.wording import wording_of
from nlp.rubrics.guide import FEW_TICKS, CriterionGuide, answers_to_ask
from nlp.rubrics.types import MarkHint
from nlp.types import Hint, Options

#: A tick is sure from this probability. It is above the engine's default, since these become grades unseen.
SURE_FROM = 0.93


class Verdict(NamedTuple):
    """On one wording. Each field is stored in the column of `Suggestion` with its name."""

    mark_id: int | None
    probability: float | None
    sure: bool
    reason: str | None = None
    nearest: str | None = None

    def held_back(self, reason: str) -> "Verdict":
        return self._replace(sure=False, reason=reason) if self.sure else self


@dataclass(frozen=True)
class Advice:
    #: By wording.
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    #: The wordings most worth deciding next.
    ask: list[str] = field(default_factory=list)


class _Taught(NamedTuple):
    """What teachers have decided on one criterion. The model learns nothing from its own accepted suggestions."""

    #: The id of each wording's commonest mark.
    marks: dict[str, int]
    #: The wordings that have several.
    disputed: set[str]


def of(db: Session, question: Question, criterion: Criterion) -> Advice | None:
    """From the grades as they stand. None until an analysis has stored a guide that this release can read."""
    packed = _packed(db, question, criterion)
    # It has no answers to know, or a single level, which leaves nothing to look for.
    if packed == b"" or not (criterion.is_whole or suggested.levels(criterion)):
        return Advice()
    guide = _unpacked(criterion, packed)
    if guide is None:
        return None
    taught = _taught(db, criterion)
    if isinstance(guide, Guide):
        advice = _on_whole_answers(db, question, criterion, guide, taught)
    else:
        advice = _on_passages(criterion, guide, taught)
    for wording in taught.disputed & advice.verdicts.keys():
        advice.verdicts[wording] = advice.verdicts[wording].held_back(reasons.DISPUTED)
    return advice


def answers_worth_grading(db: Session, question: Question, how_many: int) -> list[str]:
    """The wordings that would teach most about all the items and levels together, the best first."""
    guides: list[CriterionGuide] = []
    given = []
    for criterion in question.criteria:
        guide = None if criterion.is_whole else _unpacked(criterion, _packed(db, question, criterion))
        if not isinstance(guide, CriterionGuide) or not guide.wordings:
            continue
        # While an analysis is under way, some guides know answers that the others don't.
        if not guides or guide.wordings == guides[0].wordings:
            guides.append(guide)
            given.append(_numbered(criterion, _taught(db, criterion)))
    return answers_to_ask(guides, given, how_many) if guides else []


def _packed(db: Session, question: Question, criterion: Criterion) -> bytes | None:
    """A guide from an earlier key still serves until the next analysis. One for other statements does not."""
    stored = select(StoredGuide.packed).filter_by(criterion_id=criterion.id)
    if not criterion.is_whole:
        stored = stored.filter_by(basis=bases.of_criterion(question, criterion))
    return db.scalar(stored)


def _unpacked(criterion: Criterion, packed: bytes | None) -> Guide | CriterionGuide | None:
    if not packed:
        return None
    try:
        return Guide.from_bytes(packed) if criterion.is_whole else CriterionGuide.from_bytes(packed)
    except ValueError:  # Another release stored it.
        return None


def _taught(db: Session, criterion: Criterion) -> _Taught:
    rarest_first = (
        select(Answer.wording, Standing.mark_id)
        .join(Standing, standing.on(criterion))
        .where(Answer.current, Standing.scope > Scope.SUGGESTIONS)
        .group_by(Answer.wording, Standing.mark_id)
        .order_by(func.count(), Standing.mark_id)
    )
    live = {mark.id for mark in criterion.marks}
    given = [(wording, mark_id) for wording, mark_id in db.connection().execute(rarest_first) if mark_id in live]
    uses = Counter(wording for wording, _ in given)
    return _Taught(dict(given), disputed={wording for wording, count in uses.items() if count > 1})


def _numbered(criterion: Criterion, taught: _Taught) -> dict[str, int]:
    """The marks as the engine numbers them."""
    numbers = {mark.id: number for number, mark in enumerate(criterion.ladder)}
    return {wording: numbers[mark_id] for wording, mark_id in taught.marks.items()}


def _on_passages(criterion: Criterion, guide: CriterionGuide, taught: _Taught) -> Advice:
    ladder = [mark.id for mark in criterion.ladder]
    blank_mark_id = taught.marks.get("", ladder[0])
    verdicts = {"": Verdict(blank_mark_id, probability=float(blank_mark_id != ladder[0]), sure=True)}
    if not guide.wordings:
        return Advice(verdicts)
    advised = guide.advise(_numbered(criterion, taught), SURE_FROM)
    is_early = len(taught.marks) < FEW_TICKS
    for wording, hint in advised.hints.items():
        reason = None if hint.sure else hint.reason or _doubt(criterion, hint, is_early=is_early)
        verdicts[wording] = Verdict(ladder[hint.mark], hint.probability, hint.sure, reason)
    return Advice(verdicts, advised.ask)


def _doubt(criterion: Criterion, hint: MarkHint, *, is_early: bool) -> str:
    """Why a passage is unsure although no rule holds it back."""
    if is_early and max(hint.probabilities) >= SURE_FROM:
        return reasons.FEW_DECISIONS
    if not criterion.is_item:
        return reasons.BETWEEN_LEVELS
    return reasons.PERHAPS_SAID if hint.mark else reasons.PERHAPS_MEANT


def _on_whole_answers(db: Session, question: Question, criterion: Criterion, guide: Guide, taught: _Taught) -> Advice:
    scores = {mark.id: mark.points / question.points for mark in criterion.marks}
    options = options_of(question)
    given = _marks_of_examples(db, question, scores, options) | taught.marks
    advised = guide.advise(given, scores, options)
    rivalled = _rivalled(set(taught.marks.values()), scores)
    verdicts = {}
    for wording, hint in advised.hints.items():
        verdict = _whole_verdict(hint)
        # The model's probability is that of a score. Between marks of one worth, only a like answer can tell.
        is_guess = wording not in given and hint.mark in rivalled
        if is_guess and given.get(wording_of(hint.nearest or "")) != hint.mark:
            verdict = verdict.held_back(reasons.SAME_WORTH)
        verdicts[wording] = verdict
    return Advice(verdicts, advised.ask)


def _whole_verdict(hint: Hint) -> Verdict:
    reason: str | None
    if hint.p_pass is None:
        reason = reasons.UNTAUGHT
    elif hint.suggestion == "unsure":
        reason = hint.reason or reasons.BETWEEN_THRESHOLDS
    else:
        reason = None if hint.mark else reasons.NO_MARK
    return Verdict(hint.mark, hint.p_pass, reason is None, reason, hint.nearest)


def _rivalled(used: set[int], scores: dict[int, float]) -> set[int]:
    """The marks that are worth the same as another that she has used."""
    return {mark_id for mark_id in scores if any(scores[other] == scores[mark_id] for other in used - {mark_id})}


def _marks_of_examples(db: Session, question: Question, scores: dict[int, float], options: Options) -> dict[str, int]:
    """Last term's marks are not this question's, so the closest with the same verdict stands in."""
    given = {}
    for text, score in examples_of(db, question):
        passes = options.is_pass(score)
        alike = [(abs(own - score), mark_id) for mark_id, own in scores.items() if options.is_pass(own) == passes]
        if alike:
            _, closest = min(alike)
            given[wording_of(text)] = closest
    return given
