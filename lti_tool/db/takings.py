"""What each uploaded file changed, so that it can be finished after a crash, and undone."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import PERSONAL, Base, Row


class TakingState(StrEnum):
    TAKING = "taking"
    TAKEN = "taken"
    UNDOING = "undoing"
    UNDONE = "undone"


class Taking(Row):
    """The taking of one file, or one removal of uploaded answers. It is written in many short transactions."""

    __tablename__ = "taking"

    activity_id: Mapped[int] = mapped_column(ForeignKey("activity.id"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("person.id"))
    #: Empty for a removal.
    filename: Mapped[str]
    #: It outlives the upload, so that a second press of the button finds what the first did.
    upload_id: Mapped[int | None]
    state: Mapped[str] = mapped_column(default=TakingState.TAKING)
    #: The request that is writing it, and when that last wrote. None while nobody is.
    writer: Mapped[str | None]
    alive_at: Mapped[datetime | None]


class TakenQuestion(Base):
    """What a taking did to one question, beside its answers."""

    __tablename__ = "taken_question"

    taking_id: Mapped[int] = mapped_column(ForeignKey("taking.id"), primary_key=True)
    question_id: Mapped[int] = mapped_column(ForeignKey("question.id"), primary_key=True, index=True)
    #: Its position among the file's questions or, for a removal, among the activity's.
    place: Mapped[int]
    added: Mapped[bool] = mapped_column(default=False)
    removed: Mapped[bool] = mapped_column(default=False)
    #: The file's own `prompt`, `key` and `rubric`, which a later file is compared with.
    in_file: Mapped[dict[str, Any] | None]
    #: For `prompt`, `key` and `rubric`, where they were changed: the value before and the value after.
    edits: Mapped[dict[str, Any]] = mapped_column(default=dict)
    #: The decisions that were made for the file's scores and ticks.
    decision_ids: Mapped[list[int]] = mapped_column(JSON, default=list)


class TakenAnswer(Row):
    """What one person had for one question before a taking changed it."""

    __tablename__ = "taken_answer"

    taking_id: Mapped[int] = mapped_column(ForeignKey("taking.id"), index=True)
    question_id: Mapped[int] = mapped_column(ForeignKey("question.id"))
    person_id: Mapped[int] = mapped_column(ForeignKey("person.id"), index=True)
    #: The ids of their current answer.
    before_id: Mapped[int | None]
    after_id: Mapped[int | None]
    #: Whichever of these it changed, as they were: `seat`, `undealt`, `file_score`, and `stand_in` with `answer_ids`.
    before: Mapped[dict[str, Any]] = mapped_column(info=PERSONAL)
