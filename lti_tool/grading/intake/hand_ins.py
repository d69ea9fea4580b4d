"""A student's side of an activity before it is graded: whether it takes answers, and handing in."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer, HandIn
from lti_tool.db.base import now
from lti_tool.db.courses import Visit
from lti_tool.db.database import insert_new
from lti_tool.db.locks import in_lock_order, lock
from lti_tool.db.releases import Delivery
from lti_tool.files.limits import MAX_ANSWER_CHARS
from lti_tool.grading.authoring import closing
from lti_tool.grading.intake import answers, drafts
from lti_tool.grading.intake.drafts import Typed
from lti_tool.jobs import tasks
from lti_tool.lms.families import ags_for
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms

#: Seconds for which hand-ins gather before the worker looks at them, so that an exam is not analysed per student.
GATHERING = 5
#: Likewise, before the LMS is told of them.
REPORT_DELAY = 1

_IN_THE_LMS = N_("You answer these questions in the course's own assignment or quiz, not here.")
_FROM_A_FILE = N_("Your teacher collects the answers to these questions elsewhere, so you cannot write any here.")


@dataclass(frozen=True)
class Work:
    #: The student's current answers, by question id.
    answers: dict[int, Typed]
    #: What the student has typed since, where that differs. Removed questions are included.
    drafts: dict[int, Typed]
    saved_at: datetime | None
    closes_at: datetime | None
    #: Whether any grade has been released to the student, arrived or not.
    graded: bool
    #: Whether the answers are written somewhere else, which then decides when students see the questions.
    elsewhere: bool
    #: Why the student can no longer answer.
    closed: str | None


def work_of(db: Session, visit: Visit, activity: Activity) -> Work:
    current = _answers(db, activity, visit.person_id)
    drafted = drafts.of(db, activity, visit.person_id)
    return Work(
        answers=current,
        drafts={id_: draft for id_, draft in drafted.items() if draft.text != current.get(id_, Typed()).text},
        saved_at=db.scalar(select(HandIn.saved_at).filter_by(activity_id=activity.id, person_id=visit.person_id)),
        closes_at=closing.deadline(activity, visit),
        graded=_graded(db, visit, activity),
        elsewhere=_elsewhere(db, visit, activity) is not None,
        closed=_closed(db, visit, activity, now()),
    )


def keep_draft(db: Session, visit: Visit, activity: Activity, texts: Mapping[int, Typed]) -> None:
    """Also after the closing time, which the teacher may yet move. A draft is never graded."""
    if activity.pulled:
        raise UserError(_IN_THE_LMS)
    drafts.keep(db, visit.person_id, texts)


def hand_in(db: Session, visit: Visit, activity: Activity, texts: Mapping[int, Typed], arrived: datetime) -> None:
    """Store the texts, by question id, as of the time when they `arrived`. An empty one is a blank answer.

    An answer that was typed later stays. A text for a question that has been removed is kept as a draft.
    """
    # A release and the editor hold this lock too, so neither can slip in between the checks and the answers.
    lock(db, activity)
    if closed := _closed(db, visit, activity, arrived):
        raise UserError(closed)
    asked = in_lock_order(question for question in activity.questions if question.id in texts)
    checked = {question: forms.text(texts[question.id].text, MAX_ANSWER_CHARS) for question in asked}
    orphaned = {question.id: texts[question.id] for question in activity.removed_questions if question.id in texts}
    if not any(checked.values()):
        raise UserError(N_("Write an answer before you hand in."))

    current = _answers(db, activity, visit.person_id)
    for question, text in checked.items():
        typed = texts[question.id]
        if question.id not in current or typed.at > current[question.id].at:
            answers.store(db, question, {visit.person_id: text}, delay=GATHERING)
            drafts.note_handed_in(db, visit.person_id, question.id, typed)
    drafts.keep(db, visit.person_id, orphaned)
    _give_receipt(db, visit, activity, arrived)


def _give_receipt(db: Session, visit: Visit, activity: Activity, arrived: datetime) -> None:
    hers = {"activity_id": activity.id, "person_id": visit.person_id}
    insert_new(db, HandIn, [hers | {"created_at": arrived, "saved_at": arrived}])
    db.execute(update(HandIn).filter_by(**hers).where(HandIn.saved_at < arrived).values(saved_at=arrived))
    wants_report = ags_for(visit.course.platform.family).takes_hand_ins
    if wants_report and not db.scalar(select(HandIn.reported).filter_by(**hers)):
        tasks.request(db, tasks.Kind.DELIVER, activity.id, delay=REPORT_DELAY)


def _answers(db: Session, activity: Activity, person_id: int) -> dict[int, Typed]:
    times = drafts.handed_in_times(db, activity, person_id)
    hers = select(Answer.question_id, Answer.text).filter_by(person_id=person_id, current=True)
    rows = db.execute(hers.join(Question, Question.id == Answer.question_id).filter_by(activity_id=activity.id))
    return {question_id: Typed(text, times.get(question_id, 0)) for question_id, text in rows}


def _graded(db: Session, visit: Visit, activity: Activity) -> bool:
    released = exists().where(Delivery.activity_id == activity.id, Delivery.person_id == visit.person_id)
    return bool(db.scalar(select(released)))


def _elsewhere(db: Session, visit: Visit, activity: Activity) -> str | None:
    """Why this student's answers are not typed here."""
    if activity.pulled:
        return _IN_THE_LMS
    handed_in = exists().where(HandIn.activity_id == activity.id)
    if db.scalar(select(handed_in.where(HandIn.person_id == visit.person_id))):
        return None
    if _answers(db, activity, visit.person_id):
        return _FROM_A_FILE
    # Where the class answers here, a few uploaded answers do not shut the others out.
    if not db.scalar(select(handed_in)) and answers.came_from_a_file(db, activity):
        return _FROM_A_FILE
    return None


def _closed(db: Session, visit: Visit, activity: Activity, at: datetime) -> str | None:
    if elsewhere := _elsewhere(db, visit, activity):
        return elsewhere
    if _graded(db, visit, activity):
        return N_("Your answers have been graded, so they can no longer be changed.")
    deadline = closing.deadline(activity, visit)
    if deadline and deadline <= at:
        return N_("This activity is closed.")
    return None
