"""Releasing confident suggestions for later answers, where a teacher has allowed it after an audit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.audits import Audit
from lti_tool.db.courses import Person
from lti_tool.db.database import among
from lti_tool.db.decisions import Scope
from lti_tool.grading.marking import board, decisions, marks, standing
from lti_tool.grading.marking.board import Entry
from lti_tool.grading.people.visibility import Viewer, viewer_of
from lti_tool.grading.release import releases
from lti_tool.grading.suggesting import audits, suggestions
from lti_tool.messages import N_, UserError


def allow(progress: audits.Progress, author: Viewer, pass_mark_id: int | None, fail_mark_id: int | None) -> None:
    db = progress.db
    question = progress.question
    audit = progress.audit
    if audits.is_outdated(question, audit):
        raise UserError(N_("The accepted answers or the settings have changed since this audit. Audit again first."))
    audit.pass_mark_id = audits.fitting_mark(question, audit, "pass", pass_mark_id).id
    audit.fail_mark_id = audits.fitting_mark(question, audit, "fail", fail_mark_id).id
    audit.last_answer_id = db.scalar(select(func.max(Answer.id)).filter_by(question_id=question.id))
    audit.releaser_id = author.id


@contextmanager
def ends_if_changed(db: Session, questions: Iterable[Question]) -> Iterator[None]:
    """Wrap a change to what these questions' audits speak for. Changing it back does not switch release on again."""
    before = {question: suggestions.basis(question) for question in questions}
    yield
    for question, old in before.items():
        if suggestions.basis(question) != old:
            audits.dismiss_releaser(db, question)


def switch_off(db: Session, question: Question, author: Viewer) -> None:
    author.check_sees_everyone()
    audits.dismiss_releaser(db, question)


def allowed(db: Session, question: Question) -> Audit | None:
    """The audit under which suggestions are released.

    It must be complete, and speak for today's key, settings and engine. Its releaser must still see the whole class.
    """
    audit = audits.latest(db, question)
    if audit is None or _releaser(db, question, audit) is None or audits.is_outdated(question, audit):
        return None
    return audit if audits.Progress(db, question, audit).finished else None


def release(db: Session, question: Question) -> None:
    """Accept and release the later answers' suggestions. The caller holds the activity's lock, then the question's."""
    audit = allowed(db, question)
    author = _releaser(db, question, audit) if audit else None
    if audit is None or author is None or not suggestions.are_current(db, question):
        # For good: putting the old key back does not switch it on again.
        audits.dismiss_releaser(db, question)
        return
    entries = board.Board(db, question, author).all.entries
    people: set[int] = set()
    for mark_id, accepted in _by_mark(entries, audit, _chosen_marks(db, question, audit)).items():
        ids = [entry.id for entry in accepted]
        mark = marks.of(question, mark_id)
        if decision := decisions.give(db, question, author, Scope.SUGGESTIONS, ids, mark, confirmed=None):
            decision.automatic = True
            people.update(entry.person_id for entry in accepted)
    db.flush()
    if people:
        releases.release_for(db, question.activity, author, people - _awaiting_a_teacher(db, question, list(people)))


def _releaser(db: Session, question: Question, audit: Audit) -> Viewer | None:
    person = db.get(Person, audit.releaser_id) if audit.releaser_id else None
    if person is None or person.role != "staff":
        return None
    viewer = viewer_of(db, person, question.activity)
    return None if viewer.limited else viewer


def _chosen_marks(db: Session, question: Question, audit: Audit) -> dict[str, int | None]:
    """The mark for each suggestion that may be released."""
    fitting = audits.fitting_marks(question, audit)
    findings = audits.Progress(db, question, audit).outcome.findings
    chosen: dict[str, int | None] = {}
    for suggestion, mark_id in (("pass", audit.pass_mark_id), ("fail", audit.fail_mark_id)):
        # An audit that met no suggested fail, say, has shown nothing about them.
        if findings[suggestion].checked and mark_id in [mark.id for mark in fitting[suggestion]]:
            chosen[suggestion] = mark_id
    return chosen


def _by_mark(entries: list[Entry], audit: Audit, chosen: dict[str, int | None]) -> dict[int | None, list[Entry]]:
    """The later answers that can go without a teacher, by the id of the mark that they get."""
    given: defaultdict[str, set[int | None]] = defaultdict(set)
    for entry in entries:
        if entry.mark_id:
            given[entry.wording].add(entry.mark_id)
    by_mark = defaultdict(list)
    for entry in entries:
        is_later = entry.id > (audit.last_answer_id or 0)
        needs_a_teacher = entry.changed or entry.attached or entry.suggestion not in chosen
        if not is_later or entry.mark_id or needs_a_teacher:
            continue
        # The same words get the same mark as before. Where they have several, a teacher must choose.
        mark_ids = given.get(entry.wording) or {chosen[entry.suggestion or ""]}
        if len(mark_ids) == 1:
            by_mark[next(iter(mark_ids))].append(entry)
    return by_mark


def _awaiting_a_teacher(db: Session, question: Question, people: list[int]) -> set[int]:
    """A grade that a teacher gave to another question goes out only when she releases it."""
    theirs = Answer.question_id.in_(question.activity.question_ids) & Answer.current & among(Answer.person_id, people)
    winners = standing.winners(standing.rulings(db, theirs))
    by_a_teacher = {ruling.answer_id for ruling in winners.values() if not ruling.automatic}
    answers = db.execute(select(Answer.id, Answer.person_id, standing.is_graded()).where(theirs))
    return {person_id for answer_id, person_id, graded in answers if answer_id in by_a_teacher or not graded}
