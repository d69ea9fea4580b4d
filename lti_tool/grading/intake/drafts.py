"""What a student has typed. Texts arrive out of order, from tabs and retries, so each says when it was typed."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Integer, bindparam, delete, insert, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.database import insert_new
from lti_tool.db.drafts import AnswerDraft, HandedInText
from lti_tool.files.limits import MAX_ANSWER_CHARS
from lti_tool.runtime import forms

#: A draft may be too long to hand in, so that the student can come back and shorten it.
MOST_DRAFT_CHARS = 5 * MAX_ANSWER_CHARS

# A whole class runs these in an exam, and building a query takes longer than running it.
_DRAFTS = (
    select(AnswerDraft.question_id, AnswerDraft.text, AnswerDraft.typed_at)
    .join_from(AnswerDraft, Question)
    .where(AnswerDraft.person_id == bindparam("person"), Question.activity_id == bindparam("activity"))
)
_WHOSE = {"person_id": bindparam("person", type_=Integer), "question_id": bindparam("question", type_=Integer)}
_FIRST_TIME = insert(HandedInText)
_NEW_TIME = update(HandedInText).filter_by(**_WHOSE).values(typed_at=bindparam("at"))
_DROP_OLDER = delete(AnswerDraft).filter_by(**_WHOSE).where(AnswerDraft.typed_at <= bindparam("at"))


@dataclass(frozen=True)
class Typed:
    text: str = ""
    #: In milliseconds since 1970, on the server's clock. 0 for a box that nobody has typed in.
    at: int = 0


def keep(db: Session, person_id: int, texts: Mapping[int, Typed]) -> None:
    """Store each text, by question id, unless a later draft is there."""
    for question_id, typed in sorted(texts.items()):
        whose = {"person_id": person_id, "question_id": question_id}
        values = {"text": forms.text(typed.text, MOST_DRAFT_CHARS), "typed_at": typed.at}
        insert_new(db, AnswerDraft, [whose | values])
        db.execute(update(AnswerDraft).filter_by(**whose).where(AnswerDraft.typed_at < typed.at).values(values))


def of(db: Session, activity: Activity, person_id: int) -> dict[int, Typed]:
    """Her drafts by question id, those of removed questions included."""
    rows = db.connection().execute(_DRAFTS, {"activity": activity.id, "person": person_id})
    return {question_id: Typed(text, typed_at) for question_id, text, typed_at in rows}


def note_handed_in(db: Session, person_id: int, question_id: int, typed: Typed) -> None:
    """A draft that she typed later, in another tab, stays. The caller holds the activity's lock."""
    connection = db.connection()
    values = {"person": person_id, "question": question_id, "at": typed.at}
    if not connection.execute(_NEW_TIME, values).rowcount:
        connection.execute(_FIRST_TIME, {"person_id": person_id, "question_id": question_id, "typed_at": typed.at})
    connection.execute(_DROP_OLDER, values)
