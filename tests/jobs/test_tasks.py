"""Rules 1 and 7: the database is the truth, and students' text stays out of the queue and the log."""

from datetime import timedelta

from sqlalchemy import delete, select, update

from lti_tool.db.base import now
from lti_tool.db.tasks import Task, TaskState
from lti_tool.jobs import kinds, tasks
from lti_tool.jobs.runs import perform
from nlp.engine import Engine

SECRET = "a student's own words"


def answered(world):
    """Leaves one task, the analysis."""
    link, teacher = world.activity()
    world.work()
    with world.tool.session.begin() as db:
        db.execute(delete(Task))
    world.answer(link, SECRET)
    teacher.post(f"{teacher.question()}/analysis")
    return teacher


def grouped(teacher):
    return bool(teacher.get(teacher.question(), mode="groups").all("#open-c1"))


def the_task(world):
    with world.tool.session() as db:
        return db.scalars(select(Task)).one()


def fall_silent(world, **values):
    with world.tool.session.begin() as db:
        db.execute(update(Task).values(alive_at=now() - timedelta(minutes=5), **values))


def test_a_job_carries_only_ids_in_json(moodle):
    answered(moodle)
    (job,) = tasks.queue(kinds.MODELS, moodle.tool.redis).jobs
    assert (list(job.args), job.kwargs) == ([the_task(moodle).id, job.id], {})


def test_work_that_redis_lost_is_queued_again(moodle):
    teacher = answered(moodle)
    moodle.tool.redis.flushall()
    moodle.work_once()
    assert "Reading the answers" in teacher.get(teacher.question()).text
    fall_silent(moodle)
    tasks.sweep(moodle.tool)
    moodle.work()
    assert grouped(teacher)


def test_a_long_queue_is_not_taken_for_lost_work(moodle):
    answered(moodle)
    fall_silent(moodle)
    tasks.sweep(moodle.tool)
    assert tasks.queue(kinds.MODELS, moodle.tool.redis).count == 1


def test_a_dead_workers_task_is_run_again_but_not_for_ever(moodle):
    teacher = answered(moodle)
    for _ in range(tasks.MOST_CRASHES):
        assert the_task(moodle).state == TaskState.QUEUED
        fall_silent(moodle, state=TaskState.RUNNING)
        tasks.sweep(moodle.tool)
    assert "keeps stopping" in teacher.get(teacher.question()).text


def test_a_job_that_comes_twice_runs_once(moodle):
    answered(moodle)
    task, runs = the_task(moodle), []
    for _ in range(2):
        perform(moodle.tool, task.id, task.job_id, runs.append)
    assert len(runs) == 1


def test_a_request_during_a_run_gets_another_run(moodle):
    teacher = answered(moodle)
    task = the_task(moodle)
    perform(moodle.tool, task.id, task.job_id, lambda _: teacher.post(f"{teacher.question()}/analysis"))
    assert not grouped(teacher)
    moodle.work()
    assert grouped(teacher)


def test_a_worker_that_was_taken_for_dead_stores_nothing(moodle):
    answered(moodle)
    task = the_task(moodle)

    def stalled(run):
        fall_silent(moodle)
        tasks.sweep(moodle.tool)
        run.db.add(Task(kind="written by the stalled worker", subject_id=1))

    perform(moodle.tool, task.id, task.job_id, stalled)
    assert the_task(moodle).state == TaskState.QUEUED


def test_a_failed_job_shows_its_cause_and_a_retry(moodle, monkeypatch, tmp_path):
    teacher = answered(moodle)
    (tmp_path / "file").touch()
    with monkeypatch.context() as patch:
        patch.setattr("workers.shared.engine", lambda: Engine(tmp_path / "file" / "models"))
        moodle.work()
    form = teacher.get(teacher.question()).one("#task form")
    assert "models cannot be loaded" in form.get_text()
    teacher.post(form["action"], retry="")
    moodle.work()
    assert grouped(teacher)


def test_an_error_that_quotes_an_answer_is_logged_without_it(moodle, caplog):
    answered(moodle)
    task = the_task(moodle)
    perform(moodle.tool, task.id, task.job_id, lambda _: int(SECRET))
    assert "ValueError" in caplog.text
    assert "own words" not in caplog.text + str(the_task(moodle).cause)
