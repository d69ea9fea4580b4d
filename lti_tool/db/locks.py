"""Holding rows against other writers, in the one order that keeps two of them from waiting for each other."""

import warnings
from collections.abc import Iterable
from typing import TypeVar

from sqlalchemy import update
from sqlalchemy.orm import Session

from lti_tool.db.base import Row

R = TypeVar("R", bound=Row)

#: A transaction locks these tables in this order, and the rows of each by id. It locks any other table's rows last.
ORDER = ("course", "activity", "question")


class LockOrderWarning(RuntimeWarning):
    """On PostgreSQL this transaction could deadlock with another. The tests treat it as an error."""


def lock(db: Session, *rows: Row) -> None:
    """Hold the rows until the commit, and reload them."""
    db.flush()
    for row in in_lock_order(rows):
        table = type(row)
        place = _place(row)
        db.execute(update(table).where(table.id == row.id).values(created_at=table.created_at))
        db.expire(row)
        _note(db, place)


def in_lock_order(rows: Iterable[R]) -> list[R]:
    """For a loop that locks its rows one at a time."""
    return sorted(rows, key=_place)


def _place(row: Row) -> tuple[int, int]:
    name = row.__tablename__
    rank = ORDER.index(name) if name in ORDER else len(ORDER)
    return rank, row.id


def _note(db: Session, place: tuple[int, int]) -> None:
    """Remember what the transaction holds, and warn of a row that it should have locked sooner."""
    rank = place[0]
    if rank == len(ORDER):
        return
    transaction, held = db.info.get("locks", (None, set()))
    if transaction is not db.get_transaction():
        held = set()
    if place not in held and any(rank < held_rank for held_rank, _ in held):
        warnings.warn(f"A {ORDER[rank]} is locked too late.", LockOrderWarning, stacklevel=3)
    db.info["locks"] = (db.get_transaction(), held | {place})
