"""The commands in the manual, read from its pages."""

import re
import shlex
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from lti_tool.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
#: These need a running tool, and have tests of their own.
LONG_RUNNING = ("serve", "doctor")


def examples(page):
    """The arguments of each command in the page's shell blocks."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    lines = re.findall(r"^(?:\.venv/bin/)?groupgrade (.*)", "".join(blocks), re.MULTILINE)
    commands = [shlex.split(line, comments=True) for line in lines]
    return [arguments for arguments in commands if arguments[0] not in LONG_RUNNING]


def run(arguments, settings):
    result = CliRunner().invoke(main, arguments, env=settings.environment(), input="y\n", catch_exceptions=False)
    assert result.exit_code == 0, (arguments, result.output)
    return result.output


def test_the_readmes_example_writes_groups(moodle, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("answers.csv").write_text("answer\nCanberra\nSydney\ncanberra\n")
    (arguments,) = examples("README.md")
    run(arguments, moodle.tool.settings.model_copy(update={"cache_dir": tmp_path / "cache"}))
    assert len(Path("groups.csv").read_text("utf-8").splitlines()) == 4


def test_the_backup_examples_move_an_installation(moodle, tmp_path, monkeypatch, databases):
    monkeypatch.chdir(tmp_path)
    moodle.activity()
    backup, restore, rotate = examples("docs/operations.md")
    elsewhere = moodle.tool.settings.model_copy(update={"data_dir": tmp_path / "new", "database_url": databases.new()})
    run(backup, moodle.tool.settings)
    run(restore, elsewhere)
    assert "Published key" in run(rotate, elsewhere)
    assert "Course c1" in run(["privacy", "courses"], elsewhere)


def test_the_privacy_examples_export_and_erase(moodle):
    for course in (moodle.course, moodle.add_course("c2"), moodle.add_course("c3")):
        course.people["s1"].email = "s1@example.edu"
        moodle.launch("s1", moodle.activity(course=course)[0], course).answer("Wagga Wagga")
    outputs = [run(arguments, moodle.tool.settings) for arguments in examples("docs/privacy.md")]
    assert [output.count('"text": "Wagga Wagga"') for output in outputs] == [0, 3, 1, 0, 0, 0]
    assert "Course c3" not in run(["privacy", "courses"], moodle.tool.settings)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_option_that_a_page_names_exists(page):
    for mention in re.findall(r"`groupgrade ([a-z][^`]*)`", page.read_text("utf-8")):
        command, words = main, mention.split()
        while isinstance(command, click.Group) and words and words[0].isalpha():
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, mention
        options = {name for parameter in command.params for name in parameter.opts} | {"--help"}
        assert set(re.findall(r"--[a-z-]+", mention)) <= options, mention
