"""The append-only log of a teacher's steps other than decisions: changes to rubrics, remarks, moves, regrouping."""

from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import Row


class EditKind(StrEnum):
    ADD_MARK = "add-mark"
    EDIT_MARK = "edit-mark"
    DELETE_MARK = "delete-mark"
    RUBRIC = "rubric"
    REMARK = "remark"
    MOVE = "move"
    REGROUP = "regroup"


class Edit(Row):
    __tablename__ = "edit"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id", ondelete="CASCADE"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("person.id"))
    kind: Mapped[str]
    #: The id of the mark or the remark. For a move or a regrouping, that of the regrouping in force, if any.
    subject_id: Mapped[int | None]
    #: The mark, the rubric, or the numbers of the answers' groups, as the edit found them. It names no student.
    before: Mapped[dict[str, Any]]
    #: The mark or the rubric as the edit left it.
    after: Mapped[dict[str, Any] | None]


class EditReversal(Row):
    """An undo or a redo. An edit's latest reversal says whether it counts."""

    __tablename__ = "edit_reversal"

    edit_id: Mapped[int] = mapped_column(ForeignKey("edit.id", ondelete="CASCADE"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("person.id"))
    undone: Mapped[bool]
    #: The groups as it found them, which the next reversal puts back.
    before: Mapped[dict[str, Any] | None]
