"""Work for the workers. This table is the truth; Redis only wakes a worker up."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import Row, now
from lti_tool.messages import Message


class TaskState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Task(Row):
    """One row per kind and subject, so that two workers never do the same thing at once."""

    __tablename__ = "task"
    __table_args__ = (UniqueConstraint("kind", "subject_id"),)

    kind: Mapped[str]
    subject_id: Mapped[int]
    state: Mapped[str] = mapped_column(default=TaskState.DONE, index=True)
    #: Asked for again while it was running.
    again: Mapped[bool] = mapped_column(default=False)
    due_at: Mapped[datetime] = mapped_column(default=now)
    #: The RQ job that may run it. Any other job for this task does nothing.
    job_id: Mapped[str | None]
    #: When it was put in Redis or, once running, when its worker last showed life.
    alive_at: Mapped[datetime] = mapped_column(default=now)
    #: Runs in a row that ended in a transient error or a dead worker.
    setbacks: Mapped[int] = mapped_column(default=0)
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    cause: Mapped[Message | None]

    @property
    def busy(self) -> bool:
        return self.state in (TaskState.QUEUED, TaskState.RUNNING)
