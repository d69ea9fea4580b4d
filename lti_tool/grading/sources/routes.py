"""Where a pulled activity's grades go: to the original, or to a column of the tool's own.

A delivery goes only where it was released for. After a change of route, every grade is released anew.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.locks import lock
from lti_tool.db.releases import Delivery
from lti_tool.db.sources import Source
from lti_tool.lms.sources import Description
from lti_tool.messages import N_, UserError


def follow(db: Session, activity: Activity, source: Source, description: Description) -> None:
    """A column that is in use stays so when the original becomes writable, until the teacher chooses to move."""
    released = exists().where(Delivery.activity_id == activity.id, Delivery.route == source.route)
    in_use = source.own_column and bool(activity.column_url or db.scalar(select(released)))
    with _noting_a_change(source):
        source.obstacle = description.obstacle
        source.unwritable = description.unwritable
        if in_use and not source.unwritable:
            source.diverted = True
        elif not source.obstacle:
            source.diverted = False


def use_own_column(db: Session, activity: Activity, source: Source) -> None:
    """The way round an original that cannot be written to."""
    lock(db, activity, source)
    if activity.anonymous or not source.obstacle:
        raise UserError(N_("This activity's grades cannot go to a column of their own."))
    with _noting_a_change(source):
        source.diverted = True


def use_original(db: Session, activity: Activity, source: Source) -> None:
    lock(db, activity, source)
    if source.obstacle or source.unwritable:
        raise UserError(source.obstacle or N_("The LMS does not let the tool write to this quiz."))
    with _noting_a_change(source):
        source.diverted = False


@contextmanager
def _noting_a_change(source: Source) -> Iterator[None]:
    before = source.own_column
    yield
    if source.own_column != before:
        source.route += 1
        source.counts_twice = None
