"""Undoing the latest taking. The log of decisions only grows, and what was released stays."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer, Upload
from lti_tool.db.locks import lock
from lti_tool.db.takings import TakenAnswer, TakenQuestion, Taking, TakingState
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.authoring import activities
from lti_tool.grading.intake import answers
from lti_tool.grading.marking import clashes, decisions, reanalysis
from lti_tool.grading.marking.clashes import Clash
from lti_tool.grading.marking.rubrics import Draft
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.release import released
from lti_tool.grading.sources import takings
from lti_tool.grading.sources.takings import Unseen
from lti_tool.grading.uploading import participants, upload_facts, upload_rubrics
from lti_tool.messages import N_, UserError


@dataclass(frozen=True)
class Undoing:
    """What undoing would do to one question."""

    question: Question
    record: TakenQuestion
    #: Person ids: those who would have no answer, and those whose earlier answer would be back.
    removed: list[int]
    restored: list[int]
    #: The grades of answers that would go, and those that the file gave to answers that stay.
    dropped: Clash
    ungiven: Clash
    released: int
    #: The rubric that would be back, and the other grades that this would drop or change.
    rubric: Draft | None
    by_the_rubric: Clash

    @property
    def clash(self) -> Clash:
        return self.dropped + self.ungiven + self.by_the_rubric


def preview(db: Session, activity: Activity, viewer: Viewer, taking: Taking) -> list[Undoing]:
    _check_latest(db, activity, taking)
    recipients = released.recipients(db, activity)
    return [_undoing(db, viewer, record, recipients) for record in takings.questions_of(db, taking)]


def seal(undoings: Sequence[Undoing]) -> str:
    shown = [(undoing.removed, undoing.restored, undoing.clash.seal) for undoing in undoings]
    return fingerprint(shown)


def undo(db: Session, activity: Activity, viewer: Viewer, taking: Taking, confirmed: str) -> None:
    """Do what the preview with this seal showed, or the rest of it. This commits."""
    undoings = preview(db, activity, viewer, taking)
    takings.check_idle(taking)
    if confirmed != seal(undoings):
        raise Unseen
    lock(db, activity)
    _check_latest(db, activity, taking)
    writer = takings.Writer(db, activity, taking)
    taking.state = TakingState.UNDOING
    db.execute(delete(Upload).filter_by(id=taking.upload_id))
    db.commit()
    for undoing in undoings:
        _undo_in_pieces(db, viewer, writer, undoing)
    with writer.piece():
        writer.finish(TakingState.UNDONE)


def _undo_in_pieces(db: Session, viewer: Viewer, writer: takings.Writer, undoing: Undoing) -> None:
    question = undoing.question
    own = select(TakenAnswer).filter_by(taking_id=writer.taking_id, question_id=question.id)
    latest_first = own.order_by(TakenAnswer.id.desc()).limit(takings.PIECE_ROWS)
    while db.scalar(latest_first.with_only_columns(TakenAnswer.id)):
        with writer.piece(question):
            _undo_answers(db, viewer, undoing, db.scalars(latest_first).all())
    for decision_id in undoing.record.decision_ids:
        with writer.piece(question):
            # A grade that was given since the preview wins over this decision, so undoing it changes no more.
            shown = clashes.of_reversing(db, viewer, [decision_id], undone=True)
            decisions.set_undone(db, viewer, [decision_id], undone=True, confirmed=shown.seal)
    with writer.piece(question):
        upload_rubrics.undo(db, viewer, question, undoing.record.edits, undoing.clash)
        _undo_question(db, question, undoing.record)


def _check_latest(db: Session, activity: Activity, taking: Taking) -> None:
    if takings.standing(db, activity)[:1] != [taking]:
        raise UserError(N_("Only the latest change can be undone, and this is not it. It may be undone already."))


def _undoing(db: Session, viewer: Viewer, record: TakenQuestion, recipients: set[int]) -> Undoing:
    question_id = record.question_id
    theirs = select(Answer.person_id, Answer.id).filter_by(question_id=question_id, current=True)
    current = dict(db.execute(theirs).all())
    changes = select(TakenAnswer.person_id, TakenAnswer.before_id, TakenAnswer.after_id)
    changes = changes.filter_by(taking_id=record.taking_id, question_id=question_id).order_by(TakenAnswer.id)
    rows = db.execute(changes)
    standing = [row for row in rows if _still_stands(row.before_id, row.after_id, current.get(row.person_id))]
    going = {row.after_id for row in standing if row.after_id}
    dropped = clashes.of_dropping(db, viewer, sorted(going))
    ungiven = clashes.of_reversing(db, viewer, record.decision_ids, undone=True)
    question = db.get_one(Question, question_id)
    rubric = upload_rubrics.earlier(question, record.edits)
    regraded = upload_rubrics.clash_of(db, viewer, question, rubric) if rubric else Clash()
    counted = {(regrade.answer_id, regrade.criterion_id) for regrade in (dropped + ungiven).regrades}
    touched = {row.person_id for row in standing} | {regrade.person_id for regrade in (ungiven + regraded).regrades}
    return Undoing(
        question=question,
        record=record,
        removed=[row.person_id for row in standing if row.before_id is None],
        restored=[row.person_id for row in standing if row.before_id],
        dropped=dropped,
        ungiven=Clash(tuple(regrade for regrade in ungiven.regrades if regrade.answer_id not in going)),
        released=len(touched & recipients),
        rubric=rubric,
        by_the_rubric=Clash(
            tuple(own for own in regraded.regrades if (own.answer_id, own.criterion_id) not in counted)
        ),
    )


def _still_stands(before_id: int | None, after_id: int | None, current_id: int | None) -> bool:
    """Whether the taking changed a person's answer, and nothing else has since."""
    return before_id != after_id and after_id == current_id


def _undo_answers(db: Session, viewer: Viewer, undoing: Undoing, records: Sequence[TakenAnswer]) -> None:
    question_id = undoing.question.id
    people = [record.person_id for record in records]
    current = answers.current_of(db, question_id, people)
    upload_facts.set_facts(db, question_id, {record.person_id: record.before for record in records}, current)

    current_ids = {person_id: answer.id for person_id, answer in current.items()}
    standing = [own for own in records if _still_stands(own.before_id, own.after_id, current_ids.get(own.person_id))]
    going = [record.after_id for record in standing if record.after_id]
    dropped_now = clashes.of_dropping(db, viewer, going)
    if not set(dropped_now.regrades).issubset(undoing.dropped.regrades):
        raise Unseen
    answers.retire(db, going)
    for record in records:
        if "stand_in" in record.before:
            participants.conceal(db, record.before["stand_in"], record.before["answer_ids"])
    answers.bring_back(db, [record.before_id for record in standing if record.before_id])
    db.execute(delete(TakenAnswer).where(TakenAnswer.id.in_([record.id for record in records])))
    participants.drop_unused(db, people)
    reanalysis.request(db, question_id, answers.GATHERING)


def _undo_question(db: Session, question: Question, record: TakenQuestion) -> None:
    backwards = {name: (after, before) for name, (before, after) in record.edits.items() if name != "rubric"}
    upload_facts.edit_question(question, backwards)
    if record.removed and question.removed:
        in_order = list(question.activity.questions)
        in_order.insert(record.place, question)
        activities.restore_question(db, question)
        for position, own in enumerate(in_order):
            own.position = position
    if record.added and not question.removed and not answers.any_current(db, question):
        activities.remove_question(db, question)
    else:
        reanalysis.request(db, question.id)
    db.delete(record)
