"""Answers with a picture or a file. No model reads those, so each stands alone and the teacher opens it."""

from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer, Attachment
from lti_tool.grading.people.visibility import Viewer

#: `wording_of` takes this character out of every text, so no written answer has a wording that starts with it.
_ALONE = "\u2060"


@dataclass(frozen=True)
class Enclosure:
    """What a source knows of an answer's pictures and files."""

    #: The LMS's page that shows them.
    address: str | None = None
    #: Any text that changes when they do, also under the same names. None where the source cannot tell.
    fingerprint: str | None = None


def own_wording() -> str:
    return _ALONE + uuid4().hex


def answer_for(db: Session, activity: Activity, viewer: Viewer, answer_id: int) -> Answer | None:
    """The activity's answer with this id, if it has something attached and she may see its author."""
    in_activity = select(Answer).join(Question).where(Question.activity_id == activity.id, Answer.id == answer_id)
    return db.scalar(in_activity.where(Answer.attached.is_not(None), viewer.sees(Answer.person_id)))


def files_of(db: Session, answer: Answer) -> list[Attachment]:
    """The content of each is loaded only when it is asked for."""
    return list(db.scalars(select(Attachment).filter_by(answer_id=answer.id).order_by(Attachment.id)))
