"""A student's side of an activity before it is graded: whether it takes answers, and handing in."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Integer, bindparam, exists, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer, HandIn
from lti_tool.db.base import now
from lti_tool.db.courses import Visit
from lti_tool.db.database import insert_new
from lti_tool.db.drafts import HandedInText
from lti_tool.db.locks import in_lock_order, lock
from lti_tool.db.releases import Delivery
from lti_tool.files.limits import MAX_ANSWER_CHARS
from lti_tool.grading.authoring import closing
from lti_tool.grading.intake import answers, drafts
from lti_tool.grading.intake.drafts import Typed
from lti_tool.grading.release import released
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

# A whole class asks these at the start of an exam, and building a query takes longer than running it.
_ACTIVITY = bindparam("activity", type_=Integer)
_PERSON = bindparam("person", type_=Integer)
_ITS_TIME = (HandedInText.person_id == Answer.person_id) & (HandedInText.question_id == Answer.question_id)
_ANSWERS = (
    select(Answer.question_id, Answer.text, HandedInText.typed_at)
    .join_from(Answer, Question, Question.id == Answer.question_id)
    .outerjoin(HandedInText, _ITS_TIME)
    .where(Answer.person_id == _PERSON, Answer.current, Question.activity_id == _ACTIVITY)
)
_HER_HAND_IN = (HandIn.activity_id == _ACTIVITY) & (HandIn.person_id == _PERSON)
_FACTS = select(
    select(HandIn.saved_at).where(_HER_HAND_IN).scalar_subquery(),
    exists().where(_HER_HAND_IN, HandIn.reported),
    exists().where(Delivery.activity_id == _ACTIVITY, Delivery.person_id == _PERSON),
    exists().where(HandIn.activity_id == _ACTIVITY),
)


@dataclass(frozen=True)
class _Standing:
    """What is stored of one student in one activity: her current answers by question id, then the `_FACTS`."""

    answers: dict[int, Typed]
    saved_at: datetime | None
    reported: bool
    graded: bool
    anyone_handed_in: bool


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
    #: The questions that no released grade covers: all before a release, and after it those that were added since.
    unsettled: list[Question]
    #: Whether the answers are written somewhere else, which then decides when students see the questions.
    elsewhere: bool
    #: Why the student can no longer answer.
    closed: str | None


def work_of(db: Session, visit: Visit, activity: Activity) -> Work:
    standing = _standing(db, visit, activity)
    elsewhere = _elsewhere(db, activity, standing)
    unsent = {}
    for question_id, draft in drafts.of(db, activity, visit.person_id).items():
        answer = standing.answers.get(question_id, Typed())
        if draft.at >= answer.at and draft.text != answer.text:
            unsent[question_id] = draft
    unsettled = _unsettled(db, visit, activity, standing)
    return Work(
        answers=standing.answers,
        drafts=unsent,
        saved_at=standing.saved_at,
        closes_at=closing.deadline(activity, visit),
        graded=standing.graded,
        unsettled=unsettled,
        elsewhere=elsewhere is not None,
        closed=elsewhere or _closed(visit, activity, now(), graded=standing.graded and not unsettled),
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
    standing = _standing(db, visit, activity)
    asked = in_lock_order(question for question in activity.questions if question.id in texts)
    unsettled = _unsettled(db, visit, activity, standing)
    graded = any(question not in unsettled for question in asked)
    if closed := _elsewhere(db, activity, standing) or _closed(visit, activity, arrived, graded=graded):
        raise UserError(closed)
    checked = {question: forms.text(texts[question.id].text, MAX_ANSWER_CHARS) for question in asked}
    orphaned = {id_: texts[id_] for id_ in texts.keys() - {question.id for question in asked}}
    if not any(checked.values()):
        raise UserError(N_("Write an answer before you hand in."))

    current = standing.answers
    for question, text in checked.items():
        typed = texts[question.id]
        if question.id not in current or typed.at > current[question.id].at:
            answers.store(db, question, {visit.person_id: text}, delay=GATHERING)
            drafts.note_handed_in(db, visit.person_id, question.id, typed)
    drafts.keep(db, visit.person_id, orphaned)
    _give_receipt(db, visit, activity, standing, arrived)


def _give_receipt(db: Session, visit: Visit, activity: Activity, standing: _Standing, arrived: datetime) -> None:
    hers = {"activity_id": activity.id, "person_id": visit.person_id}
    if standing.saved_at is None:
        insert_new(db, HandIn, [hers | {"created_at": arrived, "saved_at": arrived}])
    elif standing.saved_at < arrived:
        db.execute(update(HandIn).filter_by(**hers).values(saved_at=arrived))
    if ags_for(visit.course.platform.family).takes_hand_ins and not standing.reported:
        tasks.request(db, tasks.Kind.DELIVER, activity.id, delay=REPORT_DELAY)


def _standing(db: Session, visit: Visit, activity: Activity) -> _Standing:
    whose = {"activity": activity.id, "person": visit.person_id}
    connection = db.connection()
    current = {row.question_id: Typed(row.text, row.typed_at or 0) for row in connection.execute(_ANSWERS, whose)}
    return _Standing(current, *connection.execute(_FACTS, whose).one())


def _elsewhere(db: Session, activity: Activity, standing: _Standing) -> str | None:
    """Why this student's answers are not typed here."""
    if activity.pulled:
        return _IN_THE_LMS
    if standing.saved_at:
        return None
    if standing.answers:
        return _FROM_A_FILE
    # Where the class answers here, a few uploaded answers do not shut the others out.
    if not standing.anyone_handed_in and answers.came_from_a_file(db, activity):
        return _FROM_A_FILE
    return None


def _unsettled(db: Session, visit: Visit, activity: Activity, standing: _Standing) -> list[Question]:
    delivery = released.latest_of(db, activity, visit.person_id) if standing.graded else None
    settled = {part["question_id"] for part in delivery.parts} if delivery else set()
    return [question for question in activity.questions if question.id not in settled]


def _closed(visit: Visit, activity: Activity, at: datetime, *, graded: bool) -> str | None:
    if graded:
        return N_("Your answers have been graded, so they can no longer be changed.")
    deadline = closing.deadline(activity, visit)
    if deadline and deadline <= at:
        return N_("This activity is closed.")
    return None
