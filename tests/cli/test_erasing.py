"""Erased means gone: from the database's files, and from every later pull."""

import sqlite3
from contextlib import closing

import pytest

from lti_tool.grading.intake import pulls
from lti_tool.grading.privacy import erasure
from tests.support.pulling import pull_again
from tests.support.uploading import preview

WORDS = "Quixotically Wagga Wagga"


def on_disk(world):
    return any(WORDS.encode() in path.read_bytes() for path in world.tool.settings.data_dir.glob("groupgrade.db*"))


@pytest.fixture
def on_sqlite(make_world):
    return make_world(database_url=None)


def test_with_a_reader_open_nothing_is_called_erased_until_it_has_left_the_files(on_sqlite, command, monkeypatch):
    monkeypatch.setattr("lti_tool.cli.privacy.PATIENCE", 0.3)
    on_sqlite.answer(on_sqlite.activity()[0], WORDS)
    with closing(sqlite3.connect(on_sqlite.tool.settings.sqlite_file)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM answer").fetchall()
        result = command("privacy erase --student s1 --yes", on_sqlite)
        assert (result.exit_code, "Erased" in result.output, "another program" in result.output) == (1, False, True)
        assert on_disk(on_sqlite)
        reader.rollback()
        assert erasure.clear_copies(on_sqlite.tool)
        assert not on_disk(on_sqlite)


def test_no_pull_or_roster_brings_an_erased_student_back(world, command):
    teacher = world.pull(world.allow_pulls().assignment(WORDS, "Sydney"))
    assert command("privacy erase --student s1 --yes", world).exit_code == 0
    page = pull_again(world, teacher)
    assert "0 of 1 graded" in page.text
    assert "their data was erased here: 1" in page.text
    preview(world, world.activity()[1], "student,answer\ns2,Perth")
    everything = command("privacy export --course 1", world).output
    assert "Student 2" in everything
    assert "Student 1" not in everything
    assert WORDS not in everything


def test_erasing_in_the_middle_of_a_pull_stops_neither(world, command, monkeypatch):
    keep = pulls._Store.keep

    def erase_first(store, works):
        assert command("privacy erase --student s1 --yes", world).exit_code == 0
        keep(store, works)

    monkeypatch.setattr(pulls._Store, "keep", erase_first)
    page = world.pull(world.allow_pulls().assignment(WORDS, "Sydney")).get()
    assert "0 of 1 graded" in page.text
    assert not page.all("#pull form")
