"""Whose work goes to the workers next. Courses take turns, and no course or LMS gets more than its share."""

import time
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from redis import Redis
from sqlalchemy import Executable, Select, bindparam, case, or_, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.base import now
from lti_tool.db.courses import Course, Person
from lti_tool.db.outputs import Chunk
from lti_tool.db.tasks import Task, TaskState
from lti_tool.jobs import workload
from lti_tool.jobs.kinds import CHUNKS, LMS, MODELS, Kind, worker_of

#: Jobs that call one LMS at once.
JOBS_PER_LMS = 8
#: Of those, the ones whose last try failed. The other places stay free for work that the LMS does answer.
RETRIES_PER_LMS = 4

#: When each lane last had a turn. If Redis loses it, the oldest task goes first.
_LAST_TURNS = "groupgrade:turns"


class Pending(NamedTuple):
    """A task that is due, or in a worker's hands."""

    id: int
    kind: str
    subject_id: int
    state: str
    job_id: str | None
    setbacks: int
    #: Both are None if the task's subject has been erased.
    course_id: int | None
    platform_id: int | None

    @property
    def lane(self) -> str:
        """A course has one place each for its questions, its chunks, its LMS work and its retries of that."""
        if worker_of(self.kind) != LMS:
            return f"{self.kind}:{self.course_id}"
        return f"{'retry' if self.setbacks else LMS}:{self.course_id}"


class _Places:
    """What is taken of each course's and each LMS's share."""

    def __init__(self) -> None:
        self._lanes: set[str] = set()
        self._calls: Counter[int | None] = Counter()
        self._retries: Counter[int | None] = Counter()

    def take(self, task: Pending) -> None:
        if worker_of(task.kind) == LMS:
            self._lanes.add(task.lane)
            self._calls[task.platform_id] += 1
            self._retries[task.platform_id] += task.setbacks > 0
        elif task.state == TaskState.QUEUED:
            # Only the place in Redis's line is rationed, so a course that is alone gets every model worker.
            self._lanes.add(task.lane)

    def fit(self, task: Pending) -> bool:
        if task.lane in self._lanes:
            return False
        if worker_of(task.kind) != LMS:
            return True
        if task.setbacks and self._retries[task.platform_id] >= RETRIES_PER_LMS:
            return False
        return self._calls[task.platform_id] < JOBS_PER_LMS


def next_up(db: Session, redis: Redis) -> list[Pending]:
    """The due tasks that may go to Redis now, in order."""
    places = _Places()
    waiting = []
    for task in map(Pending._make, db.execute(_pending(), {"now": now()})):
        if task.job_id:
            places.take(task)
        else:
            waiting.append(task)
    candidates = [task for task in waiting if places.fit(task)]
    chosen = []
    for task in _longest_unserved_first(candidates, redis):
        if places.fit(task):
            places.take(task)
            chosen.append(task)
    return chosen


def queue_of(db: Session, task: Pending) -> str:
    if worker_of(task.kind) == LMS:
        return LMS
    if task.kind == Kind.ANALYSE and workload.is_light(db, task.subject_id):
        return MODELS
    return CHUNKS


def note_turn(redis: Redis, task: Pending) -> None:
    redis.hset(_LAST_TURNS, task.lane, str(time.time()))


def _longest_unserved_first(waiting: Sequence[Pending], redis: Redis) -> list[Pending]:
    if not waiting:
        return []
    lanes = list({task.lane for task in waiting})
    stamps: Any = redis.hmget(_LAST_TURNS, lanes)
    last_turns = {lane: float(stamp or 0) for lane, stamp in zip(lanes, stamps, strict=True)}
    return sorted(waiting, key=lambda task: last_turns[task.lane])


@cache
def _pending() -> Executable:
    courses = {kind: _course_of(kind).correlate(Task).scalar_subquery() for kind in Kind}
    course_id = case(*((Task.kind == kind, course) for kind, course in courses.items()))
    columns = (Task.id, Task.kind, Task.subject_id, Task.state, Task.job_id, Task.setbacks)
    return (
        select(*columns, Course.id, Course.platform_id)
        .select_from(Task)
        .outerjoin(Course, Course.id == course_id)
        .where(Task.state.in_([TaskState.QUEUED, TaskState.RUNNING]))
        .where(or_(Task.job_id.is_not(None), Task.due_at <= bindparam("now")))
        .order_by(Task.due_at, Task.id)
    )


def _course_of(kind: Kind) -> Select[Any]:
    of_question = select(Activity.course_id).join(Question, Question.activity_id == Activity.id)
    match kind:
        case Kind.ROSTER:
            return select(Task.subject_id)
        case Kind.PERMISSIONS:
            return select(Person.course_id).where(Person.id == Task.subject_id)
        case Kind.PULL | Kind.DELIVER:
            return select(Activity.course_id).where(Activity.id == Task.subject_id)
        case Kind.ANALYSE:
            return of_question.where(Question.id == Task.subject_id)
        case Kind.READ:
            return of_question.join(Chunk, Chunk.question_id == Question.id).where(Chunk.id == Task.subject_id)
