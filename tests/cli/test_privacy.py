import csv
import gzip
import io
import json
from datetime import timedelta

import pytest
from sqlalchemy import func, select, true, update

from lti_tool.db import backup
from lti_tool.db.base import Base, now
from lti_tool.db.courses import Visit
from lti_tool.db.graph import belonging_to
from lti_tool.db.outputs import ModelOutput
from lti_tool.grading.privacy import erasure
from lti_tool.grading.suggesting.outputs import QuestionStore
from lti_tool.jobs import tasks
from lti_tool.jobs.runs import perform
from nlp import types
from tests.support import pulling
from tests.support.world import Campus

OWN = "Wollongong by the sea"


@pytest.fixture
def graded(moodle):
    moodle.link, moodle.teacher = moodle.activity()
    moodle.answer(moodle.link, OWN, "Canberra", "Wollongong")
    moodle.teacher.grade({OWN: "Incorrect", "Canberra": "Correct"})
    moodle.teacher.release()
    moodle.teacher.upload(f"student,answer\ns1@example.com,{OWN}")
    moodle.work()
    return moodle


def stored(world):
    """Every row of every table and, on SQLite, every byte on the disk."""
    dump = io.BytesIO()
    backup.write(world.tool.database, dump, None)
    files = (path.read_bytes() for path in world.tool.settings.data_dir.rglob("*") if path.is_file())
    return b"".join([gzip.decompress(dump.getvalue()), *files]).lower()


def outputs(world):
    with world.tool.session() as db:
        return db.scalar(select(func.count()).select_from(ModelOutput))


def test_erasure_knows_every_table_with_personal_data():
    uploads = belonging_to(Base.metadata.tables["upload"], true())
    reached = {table.name for table in [*erasure.rows_of_people(true()), *erasure.derived_tables(), *uploads]}
    personal = {t.name for t in Base.metadata.tables.values() if any(c.info.get("personal") for c in t.c)}
    assert personal - reached == {"question", "api_grant"}, "which erasure deals with by name"


def test_a_students_export_has_their_data_and_nobody_elses(graded, command):
    output = command("privacy export --student S1@example.com", graded).stdout
    (record,) = json.loads(output)
    assert [answer["text"] for answer in record["answer"]] == [OWN]
    assert [delivery["points"] for delivery in record["delivery"]] == [0]
    assert "Canberra" not in output
    assert "Student 2" not in output
    assert len(json.loads(command("privacy export --course 1", graded).stdout)["answer"]) == 3


def test_erasing_a_student_reaches_what_was_derived_and_spares_the_others(graded, command):
    before = outputs(graded)
    assert b"by the sea" in stored(graded)
    assert command("privacy erase --student s1 --yes", graded).exit_code == 0
    assert outputs(graded) == 0
    assert b"by the sea" not in stored(graded)
    assert b"s1@example.com" not in stored(graded)
    graded.work()
    assert 0 < outputs(graded) < before
    assert "1 of 2 graded" in graded.teacher.get().text
    assert graded.teacher.states() == {"Student 2": "sent"}


def test_a_worker_that_is_reading_an_erased_answer_stores_nothing_of_it(moodle, command, shared_engine):
    link, teacher = moodle.activity()
    moodle.answer(link, OWN, "Canberra")
    teacher.post(f"{teacher.question()}/analysis")
    with moodle.tool.session() as db:
        task = tasks.find(db, tasks.Kind.ANALYSE, 1)

    def overtaken(run):
        command("privacy erase --student s1 --yes", moodle)
        shared_engine.read(types.Question(), [OWN], QuestionStore(run, 1))

    perform(moodle.tool, task.id, task.job_id, overtaken)
    assert outputs(moodle) == 0
    moodle.work()
    assert outputs(moodle) > 0


def test_a_student_is_erased_from_every_course_without_risk_of_deadlock(graded, command):
    course = graded.add_course("c2")
    link, _ = graded.activity([("Another question?", "", "1")], course)
    graded.launch("s1", link, course).answer("under the hill")
    assert command("privacy erase --student s1 --yes", graded).exit_code == 0
    assert not [words for words in (b"by the sea", b"under the hill") if words in stored(graded)]


def test_erasing_a_teacher_keeps_her_decisions(graded, command):
    command("privacy erase --student t1 --yes", graded)
    assert b"teacher 1" not in stored(graded)
    assert "2 of 3 graded" in graded.launch("t1", graded.link).get().text


def test_erasing_a_course_leaves_nothing_of_it_and_all_of_another(graded, command):
    course = graded.add_course("c2")
    link, neighbour = graded.activity([("Another question?", "", "1")], course)
    graded.launch("s1", link, course).answer("kept")
    command("privacy erase --course 1 --yes", graded)
    graded.work()
    assert not [word for word in (b"wollongong", b"australia", b"course c1") if word in stored(graded)]
    assert "0 of 1 graded" in neighbour.get().text


def test_erasing_a_pulled_course_takes_the_teachers_token_too(canvas, command):
    _, teacher = pulling.graded(canvas)
    pulling.release(canvas, teacher)
    assert command("privacy erase --course 1 --yes", canvas).exit_code == 0
    with canvas.tool.session() as db:
        left = {table.name for table in Base.metadata.tables.values() if db.execute(select(table)).first()}
    assert left == {"platform", "tool_key", "task"}


def test_an_id_that_two_platforms_share_erases_nobody(graded, command):
    other = Campus("moodle", graded.tool_url)
    graded.register(other.lms)
    other.launch("t1")
    other.close()
    result = command("privacy erase --student t1 --yes", graded)
    assert (result.exit_code, "more than one person" in result.output) == (2, True)


def test_retention_erases_people_only_when_the_whole_course_is_old(graded):
    def age(*spared):
        with graded.tool.session.begin() as db:
            db.execute(update(Visit).values(expires_at=now() - timedelta(days=40)))
            for table in Base.metadata.tables.values():
                if "created_at" in table.c and table.name not in spared:
                    db.execute(update(table).values(created_at=now() - timedelta(days=40)))
        erasure.apply_retention(graded.tool)
        erasure.clear_copies(graded.tool)
        return b"wollongong" in stored(graded)

    graded.tool.settings.retention_days = 30
    assert age("decision")
    graded.tool.settings.retention_days = None
    assert age()
    graded.tool.settings.retention_days = 30
    assert not age()
    assert "capital of Australia" in graded.launch("t1", graded.link).get().text


def test_the_log_says_who_did_what_with_which_model(graded, command, shared_engine):
    graded.teacher.add_mark("=1+1", "1")
    graded.teacher.grade({"Wollongong": "=1+1"})
    rows = list(csv.DictReader(io.StringIO(command("privacy log --course 1", graded).stdout)))
    assert [(row["event"], row["by"], row["student"], row["points"]) for row in rows] == [
        ("decided", "t1", "s1", "0.0"),
        ("decided", "t1", "s2", "2.0"),
        ("released", "t1", "s1", "0.0"),
        ("released", "t1", "s2", "2.0"),
        ("decided", "t1", "s3", "1.0"),
    ]
    assert (rows[-1]["mark"], rows[-1]["model"]) == ("'=1+1", shared_engine.model_version)
