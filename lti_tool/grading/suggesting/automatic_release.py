"""Releasing sure suggestions for later answers, where a teacher has allowed it after an audit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sqlalchemy import exists, func, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.audits import Audit
from lti_tool.db.courses import Person
from lti_tool.db.database import among
from lti_tool.db.decisions import Remark, Scope
from lti_tool.db.rubrics import Mark
from lti_tool.grading.marking import decisions, marks, standing
from lti_tool.grading.marking.entries import Entry, Sheet, read_sheet
from lti_tool.grading.people.visibility import Viewer, viewer_of
from lti_tool.grading.release import releases
from lti_tool.grading.suggesting import audit_progress, audits, bases
from lti_tool.grading.suggesting.audit_progress import Progress
from lti_tool.messages import N_, UserError

_CHANGED = N_("The rubric, the accepted answers, the settings or the tool's models have changed since the audit.")
_NOT_PASSED = N_("A grade in the audit has been changed or undone.")
_NO_RELEASER = N_("The teacher who switched it on no longer sees the whole class.")


def allow(progress: Progress, author: Viewer) -> None:
    db = progress.db
    audit = progress.audit
    if audits.is_outdated(progress.question, audit):
        raise UserError(_CHANGED)
    _forget_lapses(db, progress.question)
    if audit.releaser_id is None:
        audit.last_answer_id = db.scalar(select(func.max(Answer.id)).filter_by(question_id=audit.question_id))
    audit.releaser_id = author.id


@contextmanager
def ends_if_changed(db: Session, questions: Iterable[Question]) -> Iterator[None]:
    """Wrap a change to what these questions' audits speak for. Changing it back does not switch release on again."""
    before = {question: bases.of_question(question) for question in questions}
    yield
    for question, old in before.items():
        if bases.of_question(question) != old:
            audits.end_release(db, question, _CHANGED)


def switch_off(db: Session, question: Question, author: Viewer) -> None:
    """If it has ended by itself, she has now taken note of that."""
    author.check_sees_everyone()
    audits.end_release(db, question, lapse=None)
    _forget_lapses(db, question)


def is_on(progress: Progress | None) -> bool:
    return bool(progress and progress.audit.releaser_id and not _obstacle(progress))


def lapse(db: Session, question: Question) -> str | None:
    """Why automatic release has ended by itself, until a teacher takes note: a message to translate."""
    progress = audit_progress.latest(db, question)
    if progress is None:
        return None
    if progress.audit.releaser_id:
        return _obstacle(progress)
    return db.scalar(select(func.max(Audit.lapse)).filter_by(question_id=question.id))


def marks_given(progress: Progress) -> list[Mark]:
    """Those on which she agreed with a suggestion. An audit has shown nothing about a mark that it never met."""
    confirmed = {row.mark_id for row in progress.sample if not row.overruled}
    return [mark for mark in progress.question.marks if mark.id in confirmed]


def release(db: Session, question: Question) -> None:
    """Accept and release the later answers' suggestions. The caller holds the activity's lock, then the question's."""
    progress = audit_progress.latest(db, question)
    if progress is None or progress.audit.releaser_id is None:
        return
    author = _releaser(progress)
    obstacle = _obstacle(progress)
    if obstacle or author is None:
        # For good: putting the old key back does not switch it on again.
        audits.end_release(db, question, obstacle)
        return
    if not bases.are_current(db, question):
        return
    chosen = _chosen(progress, read_sheet(db, question, author))
    by_mark = defaultdict(list)
    for answer_id, mark_ids in chosen.items():
        for mark_id in mark_ids:
            by_mark[mark_id].append(answer_id)
    for mark_id, answer_ids in by_mark.items():
        mark = marks.of(question, mark_id)
        if decision := decisions.give(db, question, author, Scope.SUGGESTIONS, answer_ids, mark, confirmed=None):
            decision.automatic = True
    db.flush()
    if people := set(db.scalars(select(Answer.person_id).where(among(Answer.id, chosen)))):
        releases.release_for(db, question.activity, author, people - _awaiting_a_teacher(db, question, people))


def _forget_lapses(db: Session, question: Question) -> None:
    db.execute(update(Audit).filter_by(question_id=question.id).values(lapse=None))


def _obstacle(progress: Progress) -> str | None:
    if audits.is_outdated(progress.question, progress.audit):
        return _CHANGED
    if not progress.passed:
        return _NOT_PASSED
    return None if _releaser(progress) else _NO_RELEASER


def _releaser(progress: Progress) -> Viewer | None:
    person = progress.db.get(Person, progress.audit.releaser_id)
    if person is None or person.role != "staff":
        return None
    viewer = viewer_of(progress.db, person, progress.question.activity)
    return None if viewer.limited else viewer


def _chosen(progress: Progress, sheet: Sheet) -> dict[int, list[int]]:
    """By answer id, the marks of the later answers that need a teacher on none of the criteria."""
    allowed = {mark.id for mark in marks_given(progress)}
    found = defaultdict(list)
    for entries in sheet.values():
        given = defaultdict(set)
        for entry in entries:
            if entry.mark_id:
                given[entry.wording].add(entry.mark_id)
        for entry in entries:
            is_later = entry.id > (progress.audit.last_answer_id or 0)
            if is_later and (mark_id := _mark_for(entry, given[entry.wording], allowed)):
                found[entry.id].append(mark_id)
    return {answer_id: mark_ids for answer_id, mark_ids in found.items() if len(mark_ids) == len(sheet)}


def _mark_for(entry: Entry, given_to_its_wording: set[int], allowed: set[int]) -> int | None:
    if entry.mark_id or entry.changed or entry.attached or not entry.sure:
        return None
    # The same words get the same mark as before. Where they have another, a teacher must choose.
    is_consistent = given_to_its_wording <= {entry.suggested_mark_id}
    return entry.suggested_mark_id if is_consistent and entry.suggested_mark_id in allowed else None


def _awaiting_a_teacher(db: Session, question: Question, people: set[int]) -> set[int]:
    """What a teacher gave to another question goes out only when she releases it."""
    theirs = Answer.question_id.in_(question.activity.question_ids) & Answer.current & among(Answer.person_id, people)
    rulings = standing.winners(standing.rulings(db, theirs)).values()
    by_hand = among(Answer.id, {ruling.answer_id for ruling in rulings if not ruling.automatic})
    remarked = exists().where(Remark.answer_id == Answer.id)
    return set(db.scalars(select(Answer.person_id).where(theirs, by_hand | remarked | ~standing.is_graded())))
