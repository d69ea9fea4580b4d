"""How much work there is in each state, for monitoring."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_tool.db.base import now
from lti_tool.db.releases import Delivery
from lti_tool.db.tasks import Task, TaskState


def task_counts(db: Session) -> dict[tuple[str, str], int]:
    """By kind and state."""
    counted = select(Task.kind, Task.state, func.count()).group_by(Task.kind, Task.state)
    return {(kind, state): count for kind, state, count in db.execute(counted)}


def delivery_counts(db: Session) -> dict[str, int]:
    """By state."""
    counted = select(Delivery.state, func.count()).group_by(Delivery.state)
    return dict(db.execute(counted).all())


def longest_wait(db: Session) -> float:
    """The seconds for which the oldest due task has waited."""
    oldest = db.scalar(select(func.min(Task.due_at)).filter_by(state=TaskState.QUEUED))
    if oldest is None:
        return 0
    return max(0, (now() - oldest).total_seconds())
