"""Running one task on a worker: claiming it, showing life, and recording how it ended."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from sqlalchemy import update
from sqlalchemy.exc import NoResultFound, OperationalError, PendingRollbackError
from sqlalchemy.orm import Session

from lti_tool.db.base import now
from lti_tool.db.database import update_if
from lti_tool.db.locks import lock
from lti_tool.db.tasks import Task, TaskState
from lti_tool.jobs import tasks
from lti_tool.lms.errors import TransientError
from lti_tool.logs import log_unexpected
from lti_tool.messages import N_, UserError
from lti_tool.runtime.tool import Tool

log = logging.getLogger(__name__)

#: Seconds between tries after a transient error. The last repeats.
BACK_OFF = (1, 2, 4, 8, 15, 30, 60)
#: Tries before a transient error counts as a failure: about four hours.
MOST_SETBACKS = 240
#: Seconds between writes of a job's progress.
PROGRESS_INTERVAL = 1
#: Signs of life in one lease, from a job with no progress to tell. Each takes SQLite's write lock.
BEATS_PER_LEASE = 6


class Superseded(Exception):
    """This worker was taken for dead, and another has the task."""


class Run:
    """What a job sees of its task."""

    def __init__(self, tool: Tool, db: Session, task: Task) -> None:
        self.tool = tool
        self.db = db
        self.subject_id = task.subject_id
        self.done = self.total = 0
        #: Set by a job that has more to do, but lets other tasks take their turn first.
        self.unfinished = False
        #: Seconds for which an unfinished job then rests, unless it is asked for.
        self.pause = 0.0
        #: Set by a job that got somewhere, so that an error after that starts the back-off afresh.
        self.advanced = False
        self._mine = update(Task).filter_by(id=task.id, job_id=task.job_id, state=TaskState.RUNNING)
        self._shown_at = time.monotonic()
        self._shown_progress = (0, 0)

    def progress(self, done: int, total: int) -> None:
        self.done = done
        self.total = total

    def commit(self) -> None:
        """Commit the job's work, unless the task has gone to another worker."""
        if not self.show_life(self.db):
            raise Superseded
        tasks.commit(self.tool, self.db)

    def show_life(self, db: Session) -> bool:
        self._shown_at = time.monotonic()
        self._shown_progress = (self.done, self.total)
        return update_if(db, self._mine.values(alive_at=now(), done=self.done, total=self.total))

    def should_show_life(self) -> bool:
        silence = time.monotonic() - self._shown_at
        if silence >= PROGRESS_INTERVAL and self._shown_progress != (self.done, self.total):
            return True
        return silence >= self.tool.settings.task_lease / BEATS_PER_LEASE


def perform(tool: Tool, task_id: int, job_id: str, job: Callable[[Run], None]) -> None:
    """Safe to call twice: only the call that claims the task runs the job."""
    with tool.session() as db:
        claim = update(Task).filter_by(id=task_id, job_id=job_id, state=TaskState.QUEUED)
        claimed = update_if(db, claim.values(state=TaskState.RUNNING, again=False, alive_at=now()))
        db.commit()
        if not claimed:
            return
        task = db.get_one(Task, task_id)
        run = Run(tool, db, task)
        started = time.monotonic()
        with _kept_alive(run):
            error = _attempt(run, job)
        db.rollback()
        lock(db, task)
        if task.job_id == job_id:
            for name, value in _outcome(task, run, error).items():
                setattr(task, name, value)
        db.commit()
        _log_end(task, error, time.monotonic() - started)
        tasks.dispatch(tool, db)


def _log_end(task: Task, error: UserError | None, seconds: float) -> None:
    level = logging.WARNING if error else logging.INFO
    fields = {"kind": task.kind, "state": task.state, "seconds": round(seconds, 3)}
    log.log(level, "%s %s %s", task.kind, task.state, error or "", extra={"fields": fields})


def _attempt(run: Run, job: Callable[[Run], None]) -> UserError | None:
    try:
        job(run)
        run.commit()
    except (Superseded, NoResultFound):
        # Another worker has the task, or its subject has been erased.
        pass
    except UserError as error:
        return error
    except (OperationalError, PendingRollbackError):
        # The second comes from a job that tries to record what it did after the connection broke.
        return TransientError(N_("The database is not answering."))
    except Exception as error:
        log_unexpected(error)
        return UserError(N_("Something unexpected went wrong (%(error)s)."), error=type(error).__name__)
    return None


def _outcome(task: Task, run: Run, error: UserError | None) -> dict[str, Any]:
    setbacks = 0 if run.advanced or not error else task.setbacks
    outcome = {"job_id": None, "again": False, "cause": error and error.message, "setbacks": setbacks}
    if isinstance(error, TransientError) and setbacks < MOST_SETBACKS:
        step = min(setbacks, len(BACK_OFF) - 1)
        wait = timedelta(seconds=BACK_OFF[step])
        return outcome | {"state": TaskState.QUEUED, "setbacks": setbacks + 1, "due_at": now() + wait}
    if task.again:
        return outcome | {"state": TaskState.QUEUED, "cause": None}
    if run.unfinished:
        return outcome | {"state": TaskState.QUEUED, "due_at": now() + timedelta(seconds=run.pause)}
    return outcome | {"state": TaskState.FAILED if error else TaskState.DONE}


@contextmanager
def _kept_alive(run: Run) -> Iterator[None]:
    finished = threading.Event()
    threading.Thread(target=_keep_alive, args=(run, finished), daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _keep_alive(run: Run, finished: threading.Event) -> None:
    while not finished.wait(PROGRESS_INTERVAL / 4):
        if not run.should_show_life():
            continue
        try:
            with run.tool.session.begin() as db:
                run.show_life(db)
        except OperationalError:
            log.warning("The database is not answering.")
