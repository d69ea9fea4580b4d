"""What an earlier release stored opens, whole.

`0003/` has one installation twice, as commit 9243343 wrote it: its SQLite file, and a backup with its made-up secret.
It holds the demo's model-written answers, with marks, an undo, an audit, a pull, a release, a draft and a second look.
"""

import gzip
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from sqlalchemy import MetaData, select, update

from lti_tool.cli import main
from lti_tool.db.activities import Activity
from lti_tool.db.courses import Course
from lti_tool.db.database import connect
from lti_tool.db.platforms import Platform
from lti_tool.lms.claims import ACTIVITY
from lti_tool.runtime.tool import Tool
from lti_tool.settings import Settings
from lti_tool.web.app import create_app
from nlp.reading.wording import wording_of
from tests.support.moved_columns import kept_columns, where_it_is_now
from tests.support.term import submit
from tests.support.world import follow, registration_of

STORED = Path(__file__).with_name("0003")


def unpack_database(folder):
    folder.mkdir()
    (folder / "groupgrade.db").write_bytes(gzip.decompress((STORED / "groupgrade.db.gz").read_bytes()))
    with gzip.open(STORED / "backup.gz") as backup:
        (folder / "secret").write_text(json.loads(backup.readline())["secret"])
    return Settings(data_dir=folder)


@pytest.fixture(params=["database", "backup"])
def upgraded(request, tmp_path, databases, redis_url):
    if request.param == "database":
        settings = unpack_database(tmp_path / "data")
    else:
        settings = Settings(data_dir=tmp_path / "data", database_url=databases.new())
        restored = CliRunner().invoke(main, ["restore", str(STORED / "backup.gz")], env=settings.environment())
        assert restored.exit_code == 0, restored.output
    tool = Tool(settings.model_copy(update={"redis_url": redis_url}))
    tool.prepare()
    yield tool
    tool.database.dispose()


def test_every_stored_value_is_still_there(upgraded, tmp_path):
    old_database = connect(unpack_database(tmp_path / "old").store_url)
    old_schema = MetaData()
    old_schema.reflect(old_database)
    with old_database.connect() as old, upgraded.database.connect() as new:
        for name in old_schema.tables.keys() - {"alembic_version"}:
            table = old_schema.tables[name]
            kept = kept_columns(table)
            every_row = select(*kept).order_by(*table.primary_key)
            expected = [dict(row) for row in old.execute(every_row).mappings()]
            if name == "answer":
                expected = [row | {"wording": wording_of(row["text"])} for row in expected]
            today = select(*map(where_it_is_now, kept)).select_from(table).order_by(*table.primary_key)
            assert [dict(row) for row in new.execute(today).mappings()] == expected, name


def move_to(world, tool):
    """Serve the installation, with its platform at this practice LMS's address. Returns its first activity's link."""
    tool.settings.base_url = world.tool_url
    world.tool = tool
    world.tool_server.app = create_app(tool)
    with tool.session.begin() as db:
        db.execute(update(Platform).values(issuer=registration_of(world.lms).issuer))
        db.execute(update(Course).values(roster_url=None))
        uuid = db.get_one(Activity, 1).uuid
    world.register(world.lms)
    world.allow_pulls()
    return world.course.add_link("Typed in the tool", {ACTIVITY: uuid}, 2)


def test_teacher_and_students_carry_on_where_they_were(upgraded, moodle):
    link = move_to(moodle, upgraded)
    teacher = moodle.launch("t1", link)
    moodle.work()
    assert "21 of 150 graded" in teacher.get().text
    assert "Grades in the gradebook: 3" in teacher.get().text
    assert "I checked every mark in this audit" in teacher.get("questions/1", mode="audit").text
    assert "I did say why." in teacher.get("second-looks").text
    assert "Your grade: 2/2" in moodle.launch("s1", link).get().text
    assert moodle.launch("s6", link).get().one("textarea").get_text() == "A draft that was never handed in"

    redo = teacher.get("questions/1").one("#redo")
    submit(teacher, redo.find_parent("form"), redo)
    assert "Student 1 0/2" in teacher.get("release").text
    undo = teacher.get("questions/1").one("#undo")
    submit(teacher, undo.find_parent("form"), undo)
    assert "Student 1 " not in teacher.get("release").text

    pulled = follow(moodle.picker().post("sources", key="assignment-3"))
    moodle.work()
    assert "2 of 6 graded" in pulled.get().text
    assert set(pulled.states().values()) == {"sent"}
