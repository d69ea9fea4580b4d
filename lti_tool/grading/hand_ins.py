"""A student's side of an activity: answering in the tool, and seeing the result."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer, HandIn
from lti_tool.db.base import now
from lti_tool.db.courses import Visit
from lti_tool.db.database import get_or_create
from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.files.limits import MAX_ANSWER_CHARS
from lti_tool.grading import answers, forms, tasks
from lti_tool.lms.families import ags_for
from lti_tool.messages import N_, UserError

#: Seconds for which hand-ins gather before the worker looks at them, so that an exam is not analysed per student.
GATHERING = 5


@dataclass(frozen=True)
class Work:
    #: The student's current text, by question id.
    texts: dict[int, str]
    saved_at: datetime | None
    #: Why the student can no longer answer.
    closed: str | None
    #: The latest grade that reached the LMS.
    result: Delivery | None


def work_of(db: Session, visit: Visit, activity: Activity) -> Work:
    mine = {"activity_id": activity.id, "person_id": visit.person_id}
    texts = select(Answer.question_id, Answer.text).where(
        Answer.person_id == visit.person_id,
        Answer.current,
        Answer.question_id.in_([question.id for question in activity.questions]),
    )
    deliveries = db.scalars(select(Delivery).filter_by(**mine).order_by(Delivery.id.desc())).all()
    settled = next((d for d in deliveries if d.state in (DeliveryState.SENT, DeliveryState.KEPT)), None)
    closed = None
    if activity.pulled:
        closed = N_("You answer these questions in the course's own assignment or quiz, not here.")
    elif deliveries:
        closed = N_("Your answers have been graded, so they can no longer be changed.")
    elif visit.locks_at and visit.locks_at <= now():
        closed = N_("This activity is closed.")
    return Work(
        texts=dict(db.execute(texts).all()),
        saved_at=db.scalar(select(HandIn.saved_at).filter_by(**mine)),
        closed=closed,
        result=settled if settled and settled.state == DeliveryState.SENT else None,
    )


def hand_in(db: Session, visit: Visit, activity: Activity, texts: Mapping[int, str]) -> None:
    """Store the texts by question id. An empty one is a blank answer; a question that has none is left as it is."""
    if closed := work_of(db, visit, activity).closed:
        raise UserError(closed)
    typed = [(q, forms.text(texts[q.id], MAX_ANSWER_CHARS)) for q in activity.questions if q.id in texts]
    if not any(text for _, text in typed):
        raise UserError(N_("Write an answer before you hand in."))
    for question, text in typed:
        answers.store(db, question, {visit.person_id: text}, delay=GATHERING)
    record = get_or_create(db, HandIn, {"saved_at": now()}, activity_id=activity.id, person_id=visit.person_id)
    record.saved_at = now()
    if not record.reported and ags_for(visit.course.platform.family).takes_hand_ins:
        tasks.request(db, tasks.Kind.DELIVER, activity.id, delay=1)
