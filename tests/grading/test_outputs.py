"""A large class is read in chunks, by any worker, and comes out as if one had done it all."""

from sqlalchemy import func, select

from lti_tool.db.answers import Answer
from lti_tool.db.outputs import Chunk, ModelOutput
from lti_tool.grading import outputs, tasks
from lti_tool.grading.kinds import CHUNKS, MODELS
from nlp import types
from tests.support.classes import KEY, PROMPT, made_up_answers
from tests.support.world import _Worker


def test_chunks_do_the_model_work_and_change_no_result(moodle, monkeypatch, shared_engine):
    monkeypatch.setattr(outputs, "CHUNK", 4)
    texts = made_up_answers(20, distinct=0.7)
    moodle.course = moodle.add_course("large", students=20)
    link, teacher = moodle.activity([(PROMPT, KEY, "1")])
    moodle.answer(link, *texts)
    teacher.post(f"{teacher.question()}/analysis")

    def work(name):
        _Worker([tasks.queue(name, moodle.tool.redis)], connection=moodle.tool.redis, serializer="json").work(
            burst=True
        )
        with moodle.tool.session() as db:
            return db.scalar(select(func.count()).select_from(ModelOutput))

    assert work(MODELS) == 0
    assert "Reading the answers" in teacher.get(teacher.question()).text
    after_chunks = work(CHUNKS)
    assert after_chunks >= 0.8 * work(MODELS)

    with moodle.tool.session() as db:
        assert db.scalars(select(Chunk.read)).all() == [True] * 4
        stored = db.execute(select(Answer.cluster, Answer.subcluster, Answer.suggestion).order_by(Answer.id)).all()
    whole = shared_engine.analyse(types.Question(PROMPT, (KEY,)), [types.Answer(text) for text in texts])
    assert stored == [(result.cluster, result.subcluster, result.suggestion) for result in whole.results]
