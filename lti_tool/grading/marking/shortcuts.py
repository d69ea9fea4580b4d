"""Whether a member of staff uses the grading page's single-key shortcuts."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.courses import Person
from lti_tool.db.database import get_or_create
from lti_tool.db.graders import Grader


def uses_shortcuts(db: Session, person: Person) -> bool:
    return db.scalar(select(Grader.shortcuts).filter_by(person_id=person.id)) is not False


def set_shortcuts(db: Session, person: Person, on: bool) -> None:
    get_or_create(db, Grader, person_id=person.id).shortcuts = on
