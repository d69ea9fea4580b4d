"""How a member of staff likes the grading page. Kept here because a framed page may have no storage."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import Row


class Grader(Row):
    __tablename__ = "grader"

    person_id: Mapped[int] = mapped_column(ForeignKey("person.id"), unique=True)
    shortcuts: Mapped[bool] = mapped_column(default=True)
