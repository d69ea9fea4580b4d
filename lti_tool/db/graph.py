"""Following foreign keys, so that export and erasure reach every table without a list that could fall behind."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Column, ColumnElement, Table, or_, select

from lti_tool.db.base import Base


def belonging_to(
    root: Table, condition: ColumnElement[bool], follow: Callable[[Column[Any]], bool] = lambda column: True
) -> dict[Table, ColumnElement[bool]]:
    """For each table, the condition on its rows that hang from the chosen rows of `root`. Parents come first."""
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
