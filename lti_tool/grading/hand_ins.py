"""A student's side of an activity before it is graded: drafts, and handing in."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer, HandIn
from lti_tool.db.base import now
from lti_tool.db.courses import Visit
from lti_tool.db.database import insert_new
from lti_tool.db.drafts import AnswerDraft
from lti_tool.db.releases import Delivery
from lti_tool.files.limits import MAX_ANSWER_CHARS
from lti_tool.grading import answers, closing, forms, tasks
from lti_tool.lms.families import ags_for
from lti_tool.messages import N_, UserError

#: Seconds for which hand-ins gather before the worker looks at them, so that an exam is not analysed per student.
GATHERING = 5
#: A draft may be too long to hand in, so that the student can come back and shorten it.
MOST_DRAFT_CHARS = 5 * MAX_ANSWER_CHARS

_ELSEWHERE = N_("You answer these questions in the course's own assignment or quiz, not here.")


@dataclass(frozen=True)
class Work:
    #: The student's current answers, by question id.
    texts: dict[int, str]
    #: What the student has typed since, where that differs.
    drafts: dict[int, str]
    saved_at: datetime | None
    closes_at: datetime | None
    #: Whether any grade has been released to the student, arrived or not.
    graded: bool
    #: Why the student can no longer answer.
    closed: str | None


def work_of(db: Session, visit: Visit, activity: Activity) -> Work:
    ids = [question.id for question in activity.questions]
    answered = select(Answer.question_id, Answer.text).filter_by(person_id=visit.person_id, current=True)
    drafted = select(AnswerDraft.question_id, AnswerDraft.text).filter_by(person_id=visit.person_id)
    texts = dict(db.execute(answered.where(Answer.question_id.in_(ids))).all())
    drafts = db.execute(drafted.where(AnswerDraft.question_id.in_(ids)))
    graded = _graded(db, visit, activity)
    return Work(
        texts=texts,
        drafts={id_: text for id_, text in drafts if text != texts.get(id_, "")},
        saved_at=db.scalar(select(HandIn.saved_at).filter_by(activity_id=activity.id, person_id=visit.person_id)),
        closes_at=closing.deadline(activity, visit),
        graded=graded,
        closed=_closed(visit, activity, graded),
    )


def keep_draft(db: Session, visit: Visit, activity: Activity, texts: Mapping[int, str]) -> None:
    """Also after the closing time, which the teacher may yet move. A draft is never graded."""
    if activity.pulled:
        raise UserError(_ELSEWHERE)
    rows = [
        {"person_id": visit.person_id, "question_id": q.id, "text": forms.text(texts[q.id], MOST_DRAFT_CHARS)}
        for q in activity.questions
        if q.id in texts
    ]
    _drop_drafts(db, visit, texts)
    insert_new(db, AnswerDraft, rows)


def hand_in(db: Session, visit: Visit, activity: Activity, texts: Mapping[int, str]) -> None:
    """Store the texts by question id. An empty one is a blank answer; a question that has none is left as it is."""
    if closed := _closed(visit, activity, _graded(db, visit, activity)):
        raise UserError(closed)
    typed = [(q, forms.text(texts[q.id], MAX_ANSWER_CHARS)) for q in activity.questions if q.id in texts]
    if not any(text for _, text in typed):
        raise UserError(N_("Write an answer before you hand in."))
    # The time of arrival: waiting for the database must not put a receipt past the closing time.
    arrived, mine = now(), {"activity_id": activity.id, "person_id": visit.person_id}
    takes_hand_ins = ags_for(visit.course.platform.family).takes_hand_ins
    for question, text in typed:
        answers.store(db, question, {visit.person_id: text}, delay=GATHERING)
    _drop_drafts(db, visit, texts)
    reported = db.scalar(update(HandIn).filter_by(**mine).values(saved_at=arrived).returning(HandIn.reported))
    if reported is None:
        insert_new(db, HandIn, [{**mine, "created_at": arrived, "saved_at": arrived}])
    if takes_hand_ins and not reported:
        tasks.request(db, tasks.Kind.DELIVER, activity.id, delay=1)


def _drop_drafts(db: Session, visit: Visit, texts: Mapping[int, str]) -> None:
    db.execute(delete(AnswerDraft).filter_by(person_id=visit.person_id).where(AnswerDraft.question_id.in_(list(texts))))


def _graded(db: Session, visit: Visit, activity: Activity) -> bool:
    released = exists().where(Delivery.activity_id == activity.id, Delivery.person_id == visit.person_id)
    return bool(db.scalar(select(released)))


def _closed(visit: Visit, activity: Activity, graded: bool) -> str | None:
    if activity.pulled:
        return _ELSEWHERE
    if graded:
        return N_("Your answers have been graded, so they can no longer be changed.")
    if (deadline := closing.deadline(activity, visit)) and deadline <= now():
        return N_("This activity is closed.")
    return None
