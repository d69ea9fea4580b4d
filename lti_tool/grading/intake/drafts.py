"""What a student has typed. Texts arrive out of order, from tabs and retries, so each says when it was typed."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.database import insert_new
from lti_tool.db.drafts import AnswerDraft, HandedInText
from lti_tool.files.limits import MAX_ANSWER_CHARS
from lti_tool.runtime import forms

#: A draft may be too long to hand in, so that the student can come back and shorten it.
MOST_DRAFT_CHARS = 5 * MAX_ANSWER_CHARS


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
    """By question id, removed questions included: the drafts that are no older than what she handed in."""
    handed_in = handed_in_times(db, activity, person_id)
    hers = select(AnswerDraft).filter_by(person_id=person_id).join(Question).filter_by(activity_id=activity.id)
    return {
        draft.question_id: Typed(draft.text, draft.typed_at)
        for draft in db.scalars(hers)
        if draft.typed_at >= handed_in.get(draft.question_id, 0)
    }


def handed_in_times(db: Session, activity: Activity, person_id: int) -> dict[int, int]:
    """When she typed each of her current answers, by question id."""
    hers = select(HandedInText.question_id, HandedInText.typed_at).filter_by(person_id=person_id)
    return dict(db.execute(hers.join(Question).filter_by(activity_id=activity.id)).all())


def note_handed_in(db: Session, person_id: int, question_id: int, typed: Typed) -> None:
    """A draft that she typed later, in another tab, stays."""
    whose = {"person_id": person_id, "question_id": question_id}
    insert_new(db, HandedInText, [whose | {"typed_at": typed.at}])
    db.execute(update(HandedInText).filter_by(**whose).values(typed_at=typed.at))
    db.execute(delete(AnswerDraft).filter_by(**whose).where(AnswerDraft.typed_at <= typed.at))
