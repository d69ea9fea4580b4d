"""Following foreign keys, so that export and erasure reach every table without a list that could fall behind."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Column, ColumnElement, Table, delete, or_, select
from sqlalchemy.orm import Session

from lti_tool.db.base import Base

#: For each table, a condition on its rows. Parents come first.
Rows = dict[Table, ColumnElement[bool]]


def belonging_to(
    root: Table, condition: ColumnElement[bool], follow: Callable[[Column[Any]], bool] = lambda column: True
) -> Rows:
    """The chosen rows of `root`, and all that hang from them."""
    found = {root: condition}
    for table in Base.metadata.sorted_tables:
        links = [
            key.parent.in_(select(key.column).where(found[key.column.table]).correlate(None))
            for key in table.foreign_keys
            # A reference that the database empties by itself is a pointer, not ownership.
            if key.column.table in found and key.ondelete != "SET NULL" and follow(key.parent)
        ]
        if links and table is not root:
            found[table] = or_(*links)
    return found


def delete_rows(db: Session, rows: Rows) -> None:
    db.flush()
    for table, condition in reversed(rows.items()):
        db.execute(delete(table).where(condition))
