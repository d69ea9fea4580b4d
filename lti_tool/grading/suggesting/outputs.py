"""Keeping model outputs in the database, and spreading a large class's model work over the workers."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import batches, insert_new
from lti_tool.db.locks import lock
from lti_tool.db.outputs import Chunk, ModelOutput
from lti_tool.db.tasks import Task, TaskState
from lti_tool.engines import version_for
from lti_tool.files.limits import MAX_ANSWER_CHARS
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import engine_settings, reanalysis, suggested
from lti_tool.grading.suggesting import bases
from lti_tool.jobs import tasks, workload
from lti_tool.jobs.kinds import Kind
from lti_tool.jobs.runs import Run, Superseded
from nlp.rubrics.types import Criterion

if TYPE_CHECKING:
    from nlp.engine import Engine

#: A chunk's weight: 400 short wordings or one of the longest, so another course waits only seconds for its turn.
CHUNK = 40_000
#: Chunks that are asked for in one write.
CHUNKS_PER_COMMIT = 20
#: Seconds after which a waiting analysis looks at its chunks unasked, in case one has failed.
LOOK_AGAIN = 30


class QuestionStore:
    """The engine's `OutputStore` for one question. A run that has lost its task, to an erasure say, stores nothing."""

    def __init__(self, run: Run, question_id: int) -> None:
        self._run = run
        self._tool = run.tool
        self._question_id = question_id

    def get_many(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        stored = select(ModelOutput.key, ModelOutput.value).filter_by(question_id=self._question_id)
        found: dict[bytes, bytes] = {}
        with self._tool.session() as db:
            for batch in batches(keys):
                rows = db.connection().execute(stored.where(ModelOutput.key.in_(batch)))
                found.update((key, value) for key, value in rows)
        return found

    def put_many(self, items: Mapping[bytes, bytes]) -> None:
        with self._tool.session.begin() as db:
            # In one order, so that two workers with the same keys cannot deadlock.
            rows = [{"question_id": self._question_id, "key": key, "value": items[key]} for key in sorted(items)]
            insert_new(db, ModelOutput, rows)
            if not self._run.show_life(db):
                raise Superseded


def is_readable(text: str, attached: str | None) -> bool:
    """Any other answer gets no group, no passage and no suggested mark."""
    return len(text) <= MAX_ANSWER_CHARS and not attached


def spread(run: Run, question: Question, texts: Sequence[str]) -> bool:
    """Hand a large class's unread wordings to all the workers. True while the analysis must wait for them."""
    if workload.weight(map(len, texts)) <= CHUNK:
        return False
    db = run.db
    version = version_for(run.tool.settings)
    read_against = fingerprint(sorted(bases.reading(question, criterion, version) for criterion in question.criteria))
    db.execute(delete(Chunk).where(Chunk.question_id == question.id, Chunk.fingerprint != read_against))
    run.commit()
    parts = workload.split(_unread(db, question), CHUNK)
    if len(parts) > 1:
        _hand_out(run, question, read_against, parts)
    run.progress(*_progress(db, question.id))
    run.commit()
    if not _chunks_coming(db, question):
        return False
    run.unfinished = True
    run.pause = LOOK_AGAIN
    return True


def _unread(db: Session, question: Question) -> list[tuple[int, int]]:
    """The first answer and the length of each wording that is in no chunk yet."""
    handed_out = db.scalar(select(func.max(Chunk.last_answer_id)).filter_by(question_id=question.id)) or 0
    first = func.min(Answer.id)
    length = func.length(Answer.text)
    wordings = (
        select(first, func.max(length))
        .where(Answer.question_id == question.id, Answer.current, length <= MAX_ANSWER_CHARS)
        .group_by(Answer.wording)
    )
    rows = db.execute(wordings.having(first > handed_out).order_by(first))
    return [(answer_id, characters) for answer_id, characters in rows]


def _hand_out(run: Run, question: Question, read_against: str, parts: Sequence[list[int]]) -> None:
    for number, ids in enumerate(parts, 1):
        work = {"answer_ids": ids}
        chunk = Chunk(question_id=question.id, fingerprint=read_against, work=work, last_answer_id=ids[-1])
        run.db.add(chunk)
        run.db.flush()
        tasks.request(run.db, Kind.READ, chunk.id)
        if number % CHUNKS_PER_COMMIT == 0:
            run.commit()


def _chunks_coming(db: Session, question: Question) -> bool:
    """A chunk that failed is not waited for: the analysis does that work itself, and reports the cause."""
    not_failed = select(Task.subject_id).where(Task.kind == Kind.READ, Task.state != TaskState.FAILED)
    unread = select(Chunk.id).where(Chunk.question_id == question.id, ~Chunk.read)
    return db.scalar(unread.where(Chunk.id.in_(not_failed)).limit(1)) is not None


def read(run: Run, engine: "Engine") -> None:
    db = run.db
    chunk = db.get_one(Chunk, run.subject_id)
    question = db.get_one(Question, chunk.question_id)
    texts = db.scalars(select(Answer.text).where(Answer.id.in_(chunk.work["answer_ids"]))).all()
    asked = engine_settings.question_of(question)
    as_wholes = question.whole is not None
    sought = [Criterion(levels) for levels in map(suggested.levels, question.criteria) if levels]
    db.commit()
    store = QuestionStore(run, question.id)
    if as_wholes:
        engine.read(asked, texts, store)
    if sought:
        reader = engine.read_passages(asked, texts, store)
        for criterion in sought:
            reader.find(criterion)
    lock(db, question)
    db.execute(update(Chunk).filter_by(id=run.subject_id).values(read=True))
    done, total = _progress(db, question.id)
    db.execute(update(Task).filter_by(kind=Kind.ANALYSE, subject_id=question.id).values(done=done, total=total))
    if done == total:
        reanalysis.request(db, question.id)


def _progress(db: Session, question_id: int) -> tuple[int, int]:
    flags = db.scalars(select(Chunk.read).filter_by(question_id=question_id)).all()
    return sum(flags), len(flags)
