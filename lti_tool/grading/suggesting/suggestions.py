"""Stored suggestions, which follow the teacher's grades and thresholds at once, without a worker or the models."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import bindparam, delete, insert, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import among, get_or_create
from lti_tool.db.rubrics import Criterion
from lti_tool.db.suggestions import StoredGuide, Suggestion
from lti_tool.grading.marking import reanalysis, suggested
from lti_tool.grading.marking.entries import Entry
from lti_tool.grading.suggesting import advice, audit_progress, bases, reasons
from lti_tool.grading.suggesting.advice import Advice, Verdict

#: The histogram's bars, each five points of chance wide.
BINS = 20
#: The verdict on an answer that the guide does not know, because no model could read it.
_SET_ASIDE = Verdict(mark_id=None, probability=None, sure=False, reason=reasons.UNREADABLE)
_CHANGING = (*Verdict._fields, "rank")

#: By answer id, the columns of `Suggestion` that place its passage. There are none for an answer as a whole.
Places = Mapping[int, Mapping[str, int | None]]


def place(db: Session, criterion: Criterion, places: Places) -> None:
    """Give these answers rows that are not judged yet. The caller holds the question's lock, here and below."""
    db.execute(delete(Suggestion).filter_by(criterion_id=criterion.id).where(among(Suggestion.answer_id, places)))
    # An upload's answers may have been taken back since they were read.
    remaining = db.scalars(select(Answer.id).where(among(Answer.id, places))).all()
    shared = {"criterion_id": criterion.id, "statements": suggested.statements(criterion)}
    rows = [{"answer_id": answer_id, **shared, **places[answer_id]} for answer_id in remaining]
    if rows:
        db.connection().execute(insert(Suggestion), rows)


def guide_of(db: Session, criterion: Criterion) -> StoredGuide:
    """An empty one, if it has none yet."""
    empty = {"question_id": criterion.question_id, "basis": "", "packed": b""}
    return get_or_create(db, StoredGuide, empty, criterion_id=criterion.id)


def keep(db: Session, question: Question, criterion: Criterion, packed: bytes, *, current: bool = True) -> None:
    """Store an analysis's guide, and judge by it. It is not `current` if the key or the settings changed meanwhile."""
    stored = guide_of(db, criterion)
    stored.packed = packed
    stored.basis = bases.of_criterion(question, criterion) if current else ""
    db.flush()
    refresh(db, question, [criterion])


def refresh(db: Session, question: Question, criteria: Iterable[Criterion] | None = None) -> None:
    """Bring the stored suggestions up to date, on these criteria or on all."""
    db.flush()
    distrusted = audit_progress.distrusted(db, question)
    for criterion in question.criteria if criteria is None else criteria:
        advised = advice.of(db, question, criterion)
        if advised is None:
            _ask_for_a_guide(db, question)
            continue
        _judge(db, criterion, advised, distrusted.get(criterion.id, ()))
        # New thresholds are taken in now. A guide from another key or engine stays outdated until an analysis.
        same_reading = StoredGuide.basis.startswith(bases.reading(question, criterion, question.model_version))
        guide = update(StoredGuide).filter_by(criterion_id=criterion.id).where(same_reading)
        db.execute(guide.values(basis=bases.of_criterion(question, criterion)))


def _ask_for_a_guide(db: Session, question: Question) -> None:
    task = reanalysis.task_of(db, question)
    if not (task and task.busy):
        reanalysis.request(db, question.id)


def _judge(db: Session, criterion: Criterion, advised: Advice, distrusted: Collection[int]) -> None:
    ranks = {wording: rank for rank, wording in enumerate(advised.ask, 1)}
    stored = (
        select(Answer.id, Answer.wording, *(getattr(Suggestion, name) for name in _CHANGING))
        .join(Suggestion, Suggestion.answer_id == Answer.id)
        .where(Answer.current, Suggestion.criterion_id == criterion.id)
        .where(Suggestion.statements == suggested.statements(criterion))
    )
    changes = []
    for answer_id, wording, *old in db.connection().execute(stored).all():
        verdict = advised.verdicts.get(wording, _SET_ASIDE)
        if answer_id in distrusted:
            verdict = verdict.held_back(reasons.DISTRUSTED)
        new = (*verdict, ranks.get(wording))
        if _as_shown(new) != _as_shown(old):
            changes.append(dict(zip(_CHANGING, new, strict=True), answer=answer_id))
    if changes:
        its_row = (Suggestion.answer_id == bindparam("answer")) & (Suggestion.criterion_id == criterion.id)
        db.connection().execute(update(Suggestion).where(its_row), changes)


def _as_shown(values: Sequence[Any]) -> tuple[Any, ...]:
    """The page shows whole percents, and writing every row would keep a large class's teacher waiting."""
    mark_id, probability, *others = values
    percent = None if probability is None else round(probability * 100)
    return mark_id, percent, *others


def histogram(entries: Iterable[Entry]) -> list[int]:
    """How many answers have a probability in each twentieth."""
    counts = [0] * BINS
    for entry in entries:
        if entry.probability is not None:
            bar = min(int(entry.probability * BINS), BINS - 1)
            counts[bar] += 1
    return counts
