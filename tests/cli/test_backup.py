import gzip
import shutil

import pytest

from lti_tool.runtime.tool import Tool
from lti_tool.settings import Settings
from lti_tool.web.app import create_app
from tests.support.pulling import graded


@pytest.fixture
def saved(moodle, command, tmp_path):
    moodle.link, moodle.teacher = moodle.activity()
    moodle.answer(moodle.link, "Canberra", "Sydney, o Perth?\nnon lo so: è “difficile”")
    moodle.work()
    moodle.teacher.grade({"Canberra": "Correct"})
    moodle.teacher.release()
    assert command(f"backup {tmp_path}/first.gz --with-secret", moodle).exit_code == 0
    return tmp_path / "first.gz"


def test_a_restored_installation_is_the_same_and_carries_on(moodle, saved, command, tmp_path, databases):
    assert saved.stat().st_mode & 0o077 == 0
    place = {"data_dir": tmp_path / "new", "database_url": databases.new()}
    assert command(f"restore {saved}", **place).exit_code == 0
    command(f"backup {tmp_path}/second.gz --with-secret", **place)
    assert gzip.decompress((tmp_path / "second.gz").read_bytes()) == gzip.decompress(saved.read_bytes())

    moodle.tool = Tool(Settings(base_url=moodle.tool_url, redis_url=moodle.tool.settings.redis_url, **place))
    moodle.tool_server.app = create_app(moodle.tool)
    moodle.launch("s3", moodle.link).answer("Perth")
    moodle.work()
    assert moodle.link.grade("s1").score == 2
    assert "1 of 3 graded" in moodle.teacher.get().text


def test_a_bad_restore_says_why_and_changes_nothing(moodle, saved, command, tmp_path, databases):
    assert "not empty" in command(f"restore {saved}", moodle).output
    assert "never replaces" in command(f"backup {saved}", moodle).output
    place, text = {"data_dir": tmp_path / "new", "database_url": databases.new()}, gzip.decompress(saved.read_bytes())
    for content, cause in [
        (saved.read_bytes()[:-200], "cut short"),
        (gzip.compress(b"".join(text.splitlines(keepends=True)[:-1])), "cut short"),
        (b"student,answer", "not a groupgrade backup"),
        (gzip.compress(text.replace(b'"revision": "', b'"revision": "later', 1)), "later release"),
    ]:
        (tmp_path / "bad.gz").write_bytes(content)
        result = command(f"restore {tmp_path}/bad.gz", **place)
        assert (result.exit_code, cause in result.output) == (2, True)
    assert command(f"restore {saved}", **place).exit_code == 0


def test_a_mistyped_folder_is_not_backed_up_as_an_empty_one(command, tmp_path):
    assert "no database" in command(f"backup {tmp_path}/file", data_dir=tmp_path / "typo").output


def test_a_backup_holds_no_secret_unless_asked_and_restores_without_one(world, command, tmp_path, databases):
    graded(world)
    assert command(f"backup {tmp_path}/plain.gz", world).exit_code == 0
    assert world.tool.settings.secret_file.read_bytes() not in gzip.decompress((tmp_path / "plain.gz").read_bytes())

    place = {"data_dir": tmp_path / "new", "database_url": databases.new()}
    assert "new signing key" in command(f"restore {tmp_path}/plain.gz", **place).output
    old_key = world.tool.signing_key()
    world.tool = Tool(Settings(base_url=world.tool_url, redis_url=world.tool.settings.redis_url, **place))
    world.tool_server.app = create_app(world.tool)
    assert world.tool.signing_key().kid != old_key.kid
    assert "enter it again with “groupgrade platform secret 1”" in command("doctor", world).output

    teacher = world.allow_pulls().pull(next(iter(world.course.coursework.values())))
    assert "2 of 3 graded" in teacher.get().text


def test_a_restore_beside_the_old_secret_keeps_the_keys(moodle, command, tmp_path, databases):
    command(f"backup {tmp_path}/plain.gz", moodle)
    place = {"data_dir": tmp_path / "new", "database_url": databases.new()}
    place["data_dir"].mkdir()
    shutil.copy(moodle.tool.settings.secret_file, place["data_dir"])
    assert "new signing key" not in command(f"restore {tmp_path}/plain.gz", **place).output
    assert Tool(Settings(**place)).signing_key() == moodle.tool.signing_key()
