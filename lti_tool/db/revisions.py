"""Notes on each question when its content last changed and who changed it, by whatever path."""

from sqlalchemy import event, inspect
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.base import now
from lti_tool.db.rubrics import Criterion, Mark, Section

_ACTOR = "actor_id"
_CONTENT = ("prompt", "key", "points", "all_criteria", "sections")


def act_as(db: Session, person_id: int) -> None:
    """Name the person whose changes this session makes."""
    db.info[_ACTOR] = person_id


@event.listens_for(Session, "before_flush")
def _stamp(db: Session, *_: object) -> None:
    for row in (*db.new, *db.dirty):
        if question := _revised_by(db, row):
            question.revised_at = now()
            question.reviser_id = db.info.get(_ACTOR, question.reviser_id)


def _revised_by(db: Session, row: object) -> Question | None:
    """The question whose content changes with this row."""
    if isinstance(row, Mark | Criterion | Section) and db.is_modified(row):
        part = row.criterion if isinstance(row, Mark) else row
        return db.get(Question, part.question_id) if part.question_id else None
    if isinstance(row, Question) and any(inspect(row).attrs[name].history.has_changes() for name in _CONTENT):
        return row
    return None
