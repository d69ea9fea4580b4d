"""Releasing confident suggestions for later answers, where a teacher has allowed it after an audit."""

from collections import defaultdict

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.audits import Audit
from lti_tool.db.courses import Person
from lti_tool.db.database import batches
from lti_tool.db.decisions import DecidedAnswer, Decision, Scope
from lti_tool.grading import audits, board, decisions, marks, releases, suggestions
from lti_tool.grading.reach import Viewer, viewer_of
from lti_tool.messages import N_, UserError


def allow(progress: audits.Progress, author: Viewer, pass_mark_id: int | None, fail_mark_id: int | None) -> None:
    db, question, audit = progress.db, progress.question, progress.audit
    if audit.basis != suggestions.basis(question):
        raise UserError(N_("The accepted answers or the settings have changed since this audit. Audit again first."))
    audit.pass_mark_id = audits.fitting_mark(question, audit, "pass", pass_mark_id).id
    audit.fail_mark_id = audits.fitting_mark(question, audit, "fail", fail_mark_id).id
    audit.last_answer_id = db.scalar(select(func.max(Answer.id)).filter_by(question_id=question.id))
    audit.releaser_id = author.id


def forbid(db: Session, question: Question) -> None:
    db.execute(update(Audit).filter_by(question_id=question.id).values(releaser_id=None))


def allowed(db: Session, question: Question) -> Audit | None:
    """The audit under which suggestions are released, while it is complete and speaks for today's key and settings."""
    audit = audits.latest(db, question)
    if audit and audit.releaser_id and audit.basis == suggestions.basis(question):
        return audit if audits.Progress(db, question, audit).finished else None
    return None


def release(db: Session, question: Question) -> None:
    """Accept and release the later answers' suggestions. The caller holds the activity's lock, then the question's."""
    audit = allowed(db, question)
    releaser = db.get(Person, audit.releaser_id) if audit else None
    if audit is None or releaser is None or releaser.role != "staff" or not suggestions.are_current(db, question):
        # For good: putting the old key back does not switch it on again.
        forbid(db, question)
        return
    author = viewer_of(db, releaser, question.activity)
    fitting = audits.fitting_marks(question, audit)
    # An audit that met no suggested fail, say, has shown nothing about them.
    findings = audits.Progress(db, question, audit).outcome.findings
    checked = {suggestion for suggestion, finding in findings.items() if finding.checked}
    chosen = {
        suggestion: mark_id
        for suggestion, mark_id in (("pass", audit.pass_mark_id), ("fail", audit.fail_mark_id))
        if suggestion in checked and mark_id in [mark.id for mark in fitting[suggestion]]
    }
    entries = board.Board(db, question, author).all.entries
    given: defaultdict[str, set[int | None]] = defaultdict(set)
    for entry in entries:
        if entry.mark_id:
            given[entry.wording].add(entry.mark_id)
    by_mark = defaultdict(list)
    for entry in entries:
        later = entry.id > (audit.last_answer_id or 0) and entry.mark_id is None and not entry.changed
        # The same words get the same mark as before. Where they have several, a teacher must choose.
        mark_ids = given.get(entry.wording) or {chosen.get(entry.suggestion or "")}
        if later and entry.suggestion in chosen and len(mark_ids) == 1:
            by_mark[next(iter(mark_ids))].append(entry)
    for mark_id, accepted in by_mark.items():
        ids, mark = [entry.id for entry in accepted], marks.of(question, mark_id)
        decisions.record(db, question, author, Scope.SUGGESTIONS, ids, mark).automatic = True
    db.flush()
    if people := {entry.person_id for accepted in by_mark.values() for entry in accepted}:
        releases.release_for(db, question.activity, author, people - _awaiting_a_teacher(db, question, list(people)))


def _awaiting_a_teacher(db: Session, question: Question, people: list[int]) -> set[int]:
    """A grade that a teacher gave to another question goes out only when she releases it."""
    automatic = select(DecidedAnswer.answer_id).join(Decision)
    automatic = automatic.where(DecidedAnswer.answer_id == Answer.id, Decision.mark_id == Answer.mark_id)
    by_the_tool = automatic.where(Decision.automatic, Answer.scope == Scope.SUGGESTIONS).exists()
    others = select(Answer.person_id).where(
        Answer.question_id.in_([own.id for own in question.activity.questions]), Answer.current, ~by_the_tool
    )
    return {id_ for batch in batches(people) for id_ in db.scalars(others.where(Answer.person_id.in_(batch)))}
