"""The record of what was taken from files, and who is writing it.

A large file is written in many short transactions, so that it holds up no other course. Until the last one, the
activity is unsettled: it releases nothing, and takes no other file.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar
from uuid import uuid4

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Upload
from lti_tool.db.base import now
from lti_tool.db.database import update_if
from lti_tool.db.locks import lock
from lti_tool.db.takings import TakenQuestion, Taking, TakingState
from lti_tool.files.limits import MEGABYTE
from lti_tool.messages import N_, UserError

T = TypeVar("T")

#: One transaction writes this much at most, which takes about a tenth of a second.
PIECE_ROWS = 500
PIECE_BYTES = 2 * MEGABYTE
#: A writer that has been silent for this long has crashed.
SILENCE = timedelta(seconds=15)


class Busy(UserError):
    """Another request is writing, as after a double press."""

    def __init__(self) -> None:
        super().__init__(N_("A file is being taken or undone in this activity. Try again in a moment."))


class Unseen(UserError):
    """Something would be overwritten that the teacher has not been shown."""

    def __init__(self) -> None:
        super().__init__(N_("That is not done yet. This is what would change now: check it, and confirm again."))


class Overtaken(UserError):
    def __init__(self) -> None:
        super().__init__(N_("Answers or grades changed meanwhile. Check what is left to do, and confirm again."))


def standing(db: Session, activity: Activity) -> list[Taking]:
    """Those that were not undone, the latest first. Only that one can be unfinished, and only it can be undone."""
    own = select(Taking).where(Taking.activity_id == activity.id, Taking.state != TakingState.UNDONE)
    return list(db.scalars(own.order_by(Taking.id.desc()).execution_options(populate_existing=True)))


def unfinished(db: Session, activity: Activity) -> Taking | None:
    return next((taking for taking in standing(db, activity) if taking.state != TakingState.TAKEN), None)


def of_upload(db: Session, activity: Activity, upload_id: int) -> Taking | None:
    return next((taking for taking in standing(db, activity) if taking.upload_id == upload_id), None)


def progress(db: Session, activity: Activity) -> list[tuple[int, str]]:
    """Changes whenever a taking begins, ends or is undone."""
    states = select(Taking.id, Taking.state).filter_by(activity_id=activity.id).order_by(Taking.id)
    return [(taking_id, state) for taking_id, state in db.execute(states)]


def is_alive(taking: Taking) -> bool:
    return taking.alive_at is not None and now() - taking.alive_at < SILENCE


def check_idle(taking: Taking) -> None:
    if is_alive(taking):
        raise Busy


def check_settled(db: Session, activity: Activity) -> None:
    """Refuse to let grades out while a file is only partly in. A release calls this under the activity's lock."""
    if taking := unfinished(db, activity):
        check_idle(taking)
        raise UserError(N_("A file was only partly taken or undone. Finish that on the Upload page first."))


def questions_of(db: Session, taking: Taking) -> list[TakenQuestion]:
    return list(db.scalars(select(TakenQuestion).filter_by(taking_id=taking.id).order_by(TakenQuestion.question_id)))


def last_in_file(db: Session, activity: Activity) -> dict[int, dict[str, Any]]:
    """By question id, the `prompt`, `key` and `rubric` that files last gave it."""
    rows = select(TakenQuestion.question_id, TakenQuestion.in_file).join(Taking).order_by(Taking.id)
    rows = rows.where(Taking.activity_id == activity.id, Taking.state != TakingState.UNDONE)
    last: dict[int, dict[str, Any]] = {}
    for question_id, in_file in db.execute(rows):
        given = {name: value for name, value in (in_file or {}).items() if value}
        last[question_id] = last.get(question_id, {}) | given
    return last


def keep_as_it_is(db: Session, activity: Activity, taking: Taking) -> None:
    """Settle for the part that was written."""
    lock(db, activity)
    db.refresh(taking)
    check_idle(taking)
    if taking.state == TakingState.TAKING:
        taking.state = TakingState.TAKEN
        taking.writer = None
        db.execute(delete(Upload).filter_by(id=taking.upload_id))


def pieces(items: Sequence[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    piece: list[T] = []
    size = 0
    for item in items:
        piece.append(item)
        size += size_of(item)
        if len(piece) == PIECE_ROWS or size >= PIECE_BYTES:
            yield piece
            piece = []
            size = 0
    if piece:
        yield piece


class Writer:
    """The one request that may write a taking."""

    def __init__(self, db: Session, activity: Activity, taking: Taking) -> None:
        """The caller holds the activity's lock."""
        check_idle(taking)
        self._db = db
        self._activity = activity
        taking.writer = uuid4().hex
        taking.alive_at = now()
        db.flush()
        self.taking_id = taking.id
        self._while_ours = update(Taking).filter_by(id=taking.id, writer=taking.writer)

    @contextmanager
    def piece(self, question: Question | None = None) -> Iterator[None]:
        """One transaction. If it fails, the taking is left for the next request to go on with."""
        held = [self._activity, question] if question else [self._activity]
        try:
            lock(self._db, *held)
            if not update_if(self._db, self._while_ours.values(alive_at=now())):
                raise Busy
            yield
            self._db.commit()
        except Exception:
            self._db.rollback()
            update_if(self._db, self._while_ours.values(writer=None, alive_at=None))
            self._db.commit()
            raise

    def finish(self, state: TakingState) -> None:
        """Call this within the last piece."""
        update_if(self._db, self._while_ours.values(state=state, writer=None, alive_at=None))
