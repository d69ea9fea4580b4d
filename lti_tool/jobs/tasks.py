"""Asking for background work, and making sure that it gets done.

A request is a row, written in the caller's transaction. After the commit, `dispatch` puts its id in Redis, once
it is its turn. `sweep` finds whatever Redis or a worker has lost.
"""

import logging
from datetime import timedelta
from typing import Any
from uuid import uuid4

from redis import Redis, RedisError
from rq import Queue
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_tool.db.base import now
from lti_tool.db.database import get_or_create, update_if
from lti_tool.db.locks import lock
from lti_tool.db.tasks import Task, TaskState
from lti_tool.jobs import turns
from lti_tool.jobs.kinds import CHUNKS, LMS, MODELS, Kind, worker_of
from lti_tool.messages import N_, stored_message
from lti_tool.runtime.tool import Tool

__all__ = ["Kind", "commit", "dispatch", "find", "is_busy", "queue", "request", "sweep"]

log = logging.getLogger(__name__)

#: A task that has taken down this many workers in a row is not given another.
MOST_CRASHES = 5
#: Time for a worker to claim a job that it has taken from Redis.
CLAIM_TIME = timedelta(seconds=5)


def queue(name: str, redis: Redis) -> Queue:
    return Queue(name, connection=redis, serializer="json")


def find(db: Session, kind: Kind, subject_id: int) -> Task | None:
    return db.scalar(select(Task).filter_by(kind=kind, subject_id=subject_id))


def is_busy(db: Session, kind: Kind, subject_id: int) -> bool:
    task = find(db, kind, subject_id)
    return task is not None and task.busy


def request(db: Session, kind: Kind, subject_id: int, delay: float = 0) -> None:
    """Have the work done once more, at most `delay` seconds from now. Requests in that time share one run."""
    due = now() + timedelta(seconds=delay)
    # The usual case in an exam. It is a write so that no worker can claim the task before this transaction ends.
    coming = update(Task).filter_by(kind=kind, subject_id=subject_id, state=TaskState.QUEUED).where(Task.due_at <= due)
    if delay and update_if(db, coming.values(again=False)):
        return
    task = get_or_create(db, Task, kind=kind, subject_id=subject_id)
    lock(db, task)
    waiting = task.state == TaskState.QUEUED or task.again
    task.due_at = min(task.due_at, due) if waiting else due
    if task.state == TaskState.RUNNING:
        task.again = True
    elif not task.busy:
        task.state = TaskState.QUEUED
        task.job_id = None
        task.cause = None
        task.setbacks = task.done = task.total = 0
    if not delay:
        db.info["dispatch"] = True


def commit(tool: Tool, db: Session) -> None:
    """Commit, then enqueue what the transaction asked for."""
    db.commit()
    if db.info.pop("dispatch", False):
        dispatch(tool, db)


def dispatch(tool: Tool, db: Session) -> None:
    """Put in Redis the due tasks whose turn it is. The others follow as those before them are claimed or end."""
    try:
        for task in turns.next_up(db, tool.redis):
            job_id = uuid4().hex
            line = queue(turns.queue_of(db, task), tool.redis)
            reserved = _reserve(db, task.id, job_id)
            db.commit()
            if reserved:
                _enqueue(line, task, job_id)
                turns.note_turn(tool.redis, task)
    except RedisError:
        log.warning("Redis is not answering. The work stays in the database until it is.")


def _reserve(db: Session, task_id: int, job_id: str) -> bool:
    ready = update(Task).filter_by(id=task_id, state=TaskState.QUEUED, job_id=None).where(Task.due_at <= now())
    return update_if(db, ready.values(job_id=job_id, alive_at=now()))


def _enqueue(line: Queue, task: turns.Pending, job_id: str) -> None:
    function = f"workers.{worker_of(task.kind)}_jobs.{Kind(task.kind).name.lower()}"
    # No time-out: a large class takes as long as it takes, and `sweep` notices a dead worker.
    line.enqueue(function, task.id, job_id, job_id=job_id, job_timeout=-1, result_ttl=0, failure_ttl=60)


def sweep(tool: Tool) -> None:
    """Queue what is due, what Redis has lost, and what a dead worker left behind. It writes only if there is any."""
    lease = timedelta(seconds=tool.settings.task_lease)
    in_redis = {job_id for name in (MODELS, CHUNKS, LMS) for job_id in queue(name, tool.redis).get_job_ids()}
    unclaimed = (Task.state == TaskState.QUEUED) & Task.job_id.is_not(None) & (Task.alive_at < now() - CLAIM_TIME)
    silent = (Task.state == TaskState.RUNNING) & (Task.alive_at < now() - lease)
    with tool.session() as db:
        for task in db.scalars(select(Task).where(unclaimed | silent)).all():
            untouched = update(Task).filter_by(id=task.id, state=task.state, job_id=task.job_id, alive_at=task.alive_at)
            if task.state == TaskState.RUNNING:
                update_if(db, untouched.values(_after_crash(task)))
            elif task.job_id not in in_redis:
                update_if(db, untouched.values(job_id=None))
            db.commit()
        dispatch(tool, db)


def _after_crash(task: Task) -> dict[str, Any]:
    setbacks = task.setbacks + 1
    values = {"state": TaskState.QUEUED, "job_id": None, "again": False, "setbacks": setbacks}
    if worker_of(task.kind) == MODELS and setbacks >= MOST_CRASHES:
        cause = stored_message(N_("The worker keeps stopping on this job. The server may be short of memory."))
        return values | {"state": TaskState.FAILED, "cause": cause}
    return values
