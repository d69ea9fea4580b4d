"""Asking for background work, and making sure that it gets done.

A request is a row, written in the caller's transaction. After the commit, `dispatch` puts its id in Redis. `sweep`
finds whatever Redis or a worker has lost.
"""

import logging
from datetime import timedelta
from uuid import uuid4

from redis import Redis, RedisError
from rq import Queue
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_tool.db.base import now
from lti_tool.db.database import changed, get_or_create, lock
from lti_tool.db.tasks import Task, TaskState
from lti_tool.grading.kinds import CHUNKS, LMS, MODELS, Kind, queue_of, worker_of
from lti_tool.grading.tool import Tool
from lti_tool.messages import N_, UserError

__all__ = ["Kind", "commit", "dispatch", "find", "queue", "request", "sweep"]

log = logging.getLogger(__name__)

#: A task that has taken down this many workers in a row is not given another.
MOST_CRASHES = 5
#: Time for a worker to claim a job that it has taken from Redis.
CLAIM_TIME = timedelta(seconds=5)


def queue(name: str, redis: Redis) -> Queue:
    return Queue(name, connection=redis, serializer="json")


def find(db: Session, kind: Kind, subject_id: int) -> Task | None:
    return db.scalar(select(Task).filter_by(kind=kind, subject_id=subject_id))


def request(db: Session, kind: Kind, subject_id: int, delay: float = 0) -> None:
    """Have the work done once more, at most `delay` seconds from now. Requests in that time share one run."""
    due = now() + timedelta(seconds=delay)
    # The usual case in an exam. It is a write so that no worker can claim the task before this transaction ends.
    coming = update(Task).filter_by(kind=kind, subject_id=subject_id, state=TaskState.QUEUED).where(Task.due_at <= due)
    if delay and changed(db, coming.values(again=False)):
        return
    task = get_or_create(db, Task, kind=kind, subject_id=subject_id)
    lock(db, task)
    waiting = task.state == TaskState.QUEUED or task.again
    task.due_at = min(task.due_at, due) if waiting else due
    if task.state == TaskState.RUNNING:
        task.again = True
    elif not task.busy:
        task.state, task.job_id, task.cause = TaskState.QUEUED, None, None
        task.setbacks = task.done = task.total = 0
    if not delay:
        db.info["dispatch"] = True


def commit(tool: Tool, db: Session) -> None:
    """Commit, then enqueue what the transaction asked for."""
    db.commit()
    if db.info.pop("dispatch", False):
        dispatch(tool, db)


def dispatch(tool: Tool, db: Session) -> None:
    ready = (Task.state == TaskState.QUEUED, Task.job_id.is_(None), Task.due_at <= now())
    for task_id, kind in db.execute(select(Task.id, Task.kind).where(*ready).order_by(Task.due_at)).all():
        job_id = uuid4().hex
        ours = changed(db, update(Task).where(Task.id == task_id, *ready).values(job_id=job_id, alive_at=now()))
        db.commit()
        if ours:
            try:
                # No time-out: a large class takes as long as it takes, and `sweep` notices a dead worker.
                queue(queue_of(kind), tool.redis).enqueue(
                    f"workers.{worker_of(kind)}_jobs.{kind}",
                    task_id,
                    job_id,
                    job_id=job_id,
                    job_timeout=-1,
                    result_ttl=0,
                    failure_ttl=60,
                )
            except RedisError:
                log.warning("Redis is not answering. The work stays in the database until it is.")
                return


def sweep(tool: Tool) -> None:
    """Queue what is due, what Redis has lost, and what a dead worker left behind."""
    with tool.session() as db:
        in_redis = {job_id for name in (MODELS, CHUNKS, LMS) for job_id in queue(name, tool.redis).get_job_ids()}
        lease = timedelta(seconds=tool.settings.task_lease)
        for task in db.scalars(select(Task).where(Task.state.in_([TaskState.QUEUED, TaskState.RUNNING]))).all():
            untouched = update(Task).filter_by(id=task.id, state=task.state, job_id=task.job_id, alive_at=task.alive_at)
            silence = now() - task.alive_at
            if task.state == TaskState.QUEUED:
                if task.job_id and task.job_id not in in_redis and silence > CLAIM_TIME:
                    changed(db, untouched.values(job_id=None))
            elif silence > lease:
                lost = untouched.values(state=TaskState.QUEUED, job_id=None, again=False, setbacks=task.setbacks + 1)
                if worker_of(task.kind) == MODELS and task.setbacks + 1 >= MOST_CRASHES:
                    cause = UserError(N_("The worker keeps stopping on this job. The server may be short of memory."))
                    lost = lost.values(state=TaskState.FAILED, cause=cause.message)
                changed(db, lost)
            db.commit()
        dispatch(tool, db)
