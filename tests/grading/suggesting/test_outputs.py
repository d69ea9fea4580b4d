"""A large class is read in chunks, by any worker, and comes out as if one had done it all."""

from sqlalchemy import func, select

from lti_tool.db.answers import Answer
from lti_tool.db.outputs import Chunk, ModelOutput
from lti_tool.db.suggestions import Suggestion
from lti_tool.grading.suggesting import outputs
from lti_tool.jobs import tasks
from lti_tool.jobs.kinds import CHUNKS, MODELS
from nlp import types
from tests.support.classes import KEY, PROMPT, made_up_answers
from tests.support.world import _Worker


def work(world, name, jobs=None):
    """Serve one queue. Returns the number of model outputs that are then stored."""
    worker = _Worker([tasks.queue(name, world.tool.redis)], connection=world.tool.redis, serializer="json")
    worker.work(burst=True, max_jobs=jobs, logging_level="ERROR")
    with world.tool.session() as db:
        return db.scalar(select(func.count()).select_from(ModelOutput))


def chunks(world):
    with world.tool.session() as db:
        return db.execute(select(Chunk.question_id, Chunk.read)).all()


def test_chunks_do_the_model_work_and_change_no_result(moodle, monkeypatch, shared_engine):
    monkeypatch.setattr(outputs, "CHUNK", 400)
    texts = made_up_answers(20, distinct=0.7)
    moodle.course = moodle.add_course("large", students=20)
    link, teacher = moodle.activity([(PROMPT, KEY, "1")])
    moodle.answer(link, *texts)
    teacher.post(f"{teacher.question()}/analysis")

    assert work(moodle, MODELS) == 0
    assert "Reading the answers" in teacher.get(teacher.question()).text
    after_chunks = work(moodle, CHUNKS)
    assert after_chunks >= 0.8 * work(moodle, MODELS)

    assert chunks(moodle) == [(1, True)] * 4
    with moodle.tool.session() as db:
        judged = select(Answer.cluster, Answer.subcluster, Suggestion.sure).join(Suggestion)
        stored = db.execute(judged.order_by(Answer.id)).all()
    whole = shared_engine.analyse(types.Question(PROMPT, (KEY,)), [types.Answer(text) for text in texts])
    assert stored == [(result.cluster, result.subcluster, result.suggestion != "unsure") for result in whole.results]


def essays(world, course_id, count, length):
    """A course whose students have each written that many characters."""
    course = world.add_course(course_id, students=count)
    link, teacher = world.activity([(PROMPT, "", "1")], course)
    for number, text in enumerate(made_up_answers(count, distinct=1), 1):
        essay = (f"{text}. " * length)[:length]
        assert world.launch(f"s{number}", link, course).answer(essay).status == 200
    teacher.post(f"{teacher.question()}/analysis")


def test_a_few_very_long_answers_are_many_jobs_and_a_small_class_waits_for_none(moodle):
    essays(moodle, "essays", count=6, length=20_000)
    link, teacher = moodle.activity()
    moodle.answer(link, "Canberra", "Sydney")
    teacher.post(f"{teacher.question()}/analysis")
    work(moodle, CHUNKS, jobs=1)
    work(moodle, MODELS)
    assert teacher.get(teacher.question(), mode="groups").all("#open-c1")
    assert chunks(moodle) == [(1, False)] * 6


def test_two_large_classes_take_turns(moodle, monkeypatch):
    monkeypatch.setattr(outputs, "CHUNK", 200)
    for course_id in ("first", "second"):
        essays(moodle, course_id, count=5, length=100)
    work(moodle, MODELS)
    work(moodle, CHUNKS, jobs=4)
    assert sorted(question_id for question_id, read in chunks(moodle) if read) == [1, 1, 2, 2]
