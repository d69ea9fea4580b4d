"""Keeping model outputs in the database, and spreading a large class's model work over the workers."""

from collections.abc import Mapping, Sequence, Sized
from hashlib import blake2s
from typing import TYPE_CHECKING

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import batches, insert_new, lock
from lti_tool.db.outputs import Chunk, ModelOutput
from lti_tool.db.tasks import Task, TaskState
from lti_tool.files.limits import MAX_ANSWER_CHARS
from lti_tool.grading import preferences, tasks
from lti_tool.grading.kinds import Kind
from lti_tool.grading.runs import Run, Superseded

if TYPE_CHECKING:
    from nlp.engine import Engine

#: Wordings per chunk: few enough that another course's question waits only seconds for the worker.
CHUNK = 400
#: Seconds after which a waiting analysis looks at its chunks unasked, in case one has failed.
LOOK_AGAIN = 30


class QuestionStore:
    """The engine's `OutputStore` for one question. A run that has lost its task, to an erasure say, stores nothing."""

    def __init__(self, run: Run, question_id: int) -> None:
        self._run, self._tool, self._question_id = run, run.tool, question_id

    def get_many(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        stored = select(ModelOutput.key, ModelOutput.value).filter_by(question_id=self._question_id)
        with self._tool.session() as db:
            queries = (stored.where(ModelOutput.key.in_(some)) for some in batches(keys))
            return {key: value for query in queries for key, value in db.connection().execute(query)}

    def put_many(self, items: Mapping[bytes, bytes]) -> None:
        with self._tool.session.begin() as db:
            # In one order, so that two workers with the same keys cannot deadlock.
            rows = [{"question_id": self._question_id, "key": key, "value": items[key]} for key in sorted(items)]
            insert_new(db, ModelOutput, rows)
            if not self._run.show_life(db):
                raise Superseded


def spread(run: Run, question: Question, texts: Sized) -> bool:
    """Hand a large class's unread wordings to all the workers. True while the analysis must wait for them."""
    if len(texts) <= 2 * CHUNK:
        return False
    db, fingerprint = run.db, blake2s(repr(preferences.question_of(question)).encode(), digest_size=8).hexdigest()
    ours = Chunk.question_id == question.id
    db.execute(delete(Chunk).where(ours, Chunk.fingerprint != fingerprint))
    handed_out = db.scalar(select(func.max(Chunk.last_answer_id)).where(ours)) or 0
    run.commit()
    first = func.min(Answer.id)
    readable = select(first).where(
        Answer.question_id == question.id, Answer.current, func.length(Answer.text) <= MAX_ANSWER_CHARS
    )
    unread = db.scalars(readable.group_by(Answer.wording).having(first > handed_out).order_by(first)).all()
    if len(unread) > 2 * CHUNK:
        for ids in (unread[start : start + CHUNK] for start in range(0, len(unread), CHUNK)):
            chunk = Chunk(
                question_id=question.id, fingerprint=fingerprint, work={"answer_ids": ids}, last_answer_id=ids[-1]
            )
            db.add(chunk)
            db.flush()
            tasks.request(db, Kind.READ, chunk.id)
    run.progress(*_progress(db, question.id))
    run.commit()
    # A chunk that failed is not waited for: the analysis does that work itself, and reports the cause.
    coming = select(Task.subject_id).where(Task.kind == Kind.READ, Task.state != TaskState.FAILED)
    if db.scalar(select(Chunk.id).where(ours, ~Chunk.read, Chunk.id.in_(coming)).limit(1)) is None:
        return False
    run.unfinished, run.pause = True, LOOK_AGAIN
    return True


def read(run: Run, engine: "Engine") -> None:
    db = run.db
    chunk = db.get_one(Chunk, run.subject_id)
    question = db.get_one(Question, chunk.question_id)
    texts = db.scalars(select(Answer.text).where(Answer.id.in_(chunk.work["answer_ids"]))).all()
    asked = preferences.question_of(question)
    db.commit()
    engine.read(asked, texts, QuestionStore(run, question.id))
    lock(db, question)
    db.execute(update(Chunk).filter_by(id=run.subject_id).values(read=True))
    done, total = _progress(db, question.id)
    db.execute(update(Task).filter_by(kind=Kind.ANALYSE, subject_id=question.id).values(done=done, total=total))
    if done == total:
        tasks.request(db, Kind.ANALYSE, question.id)


def _progress(db: Session, question_id: int) -> tuple[int, int]:
    flags = db.scalars(select(Chunk.read).filter_by(question_id=question_id)).all()
    return sum(flags), len(flags)
