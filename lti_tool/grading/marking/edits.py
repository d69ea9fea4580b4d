"""Writing and reading the log of changes to rubrics, remarks, moves and regrouping."""

from typing import Any

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.edits import Edit, EditKind, EditReversal
from lti_tool.grading.people.visibility import Viewer

State = dict[str, Any]


def record(
    db: Session,
    question: Question,
    author: Viewer,
    kind: EditKind,
    subject_id: int | None,
    before: State,
    after: State | None = None,
) -> Edit:
    edit = Edit(
        question_id=question.id, author_id=author.id, kind=kind, subject_id=subject_id, before=before, after=after
    )
    db.add(edit)
    db.flush()
    return edit


def record_reversal(db: Session, edit: Edit, author: Viewer, *, undone: bool, before: State | None = None) -> None:
    db.add(EditReversal(edit_id=edit.id, author_id=author.id, undone=undone, before=before))
    db.flush()


def is_undone() -> ColumnElement[bool]:
    """For a query of edits."""
    reversals = select(EditReversal.undone).where(EditReversal.edit_id == Edit.id)
    latest = reversals.order_by(EditReversal.id.desc()).limit(1)
    return func.coalesce(latest.correlate(Edit).scalar_subquery(), False)


def in_force(question: Question, kind: EditKind) -> Select[Edit]:
    """Those that are not undone, oldest first."""
    return select(Edit).filter_by(question_id=question.id, kind=kind).where(~is_undone()).order_by(Edit.id)


def latest_regrouping(db: Session, question: Question) -> int | None:
    """The id of the regrouping that made today's groups. Group numbers from before it mean nothing now."""
    regroupings = in_force(question, EditKind.REGROUP).order_by(None)
    return db.scalar(regroupings.with_only_columns(func.max(Edit.id)))


def moves_in_force(db: Session, question: Question) -> list[Edit]:
    """The moves that today's groups show, oldest first."""
    moves = in_force(question, EditKind.MOVE).filter_by(subject_id=latest_regrouping(db, question))
    return list(db.scalars(moves))


def displaced(db: Session, edit: Edit) -> State:
    """The groups that the edit, or its latest reversal, took the place of."""
    reversals = select(EditReversal.before).filter_by(edit_id=edit.id)
    return db.scalar(reversals.order_by(EditReversal.id.desc()).limit(1)) or edit.before
