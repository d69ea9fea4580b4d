"""The examples in docs/files.md, read from the page itself."""

import csv
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from lti_tool.cli import main
from lti_tool.cli.grade import grade
from lti_tool.files import read_answers
from lti_tool.files.sheet import RESULT_COLUMNS
from tests.files.samples import sample

PAGE = (Path(__file__).parents[2] / "docs" / "files.md").read_text("utf-8")


def blocks(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL))


#: The files that the commands name.
FILES = {
    "answers.csv": blocks("csv").encode(),
    "responses.html": sample("quiz-responses-full-en.html"),
    "submissions.zip": sample("assign-all-submissions-plain-en.zip"),
    "worksheet.csv": sample("assign-worksheet-plain-en.csv"),
}


@pytest.mark.parametrize("line", blocks("sh").splitlines())
def test_each_command_writes_grouped_answers(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GROUPGRADE_CACHE_DIR", str(tmp_path / "cache"))
    for name, content in FILES.items():
        Path(name).write_bytes(content)
    program, *arguments = shlex.split(line)
    assert program == "groupgrade"

    result = CliRunner().invoke(main, arguments, catch_exceptions=False)

    assert result.exit_code == 0, result.stderr
    output = Path(arguments[arguments.index("--output") + 1])
    with output.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert tuple(rows[0])[-len(RESULT_COLUMNS) :] == RESULT_COLUMNS
    assert any(row["cluster"] for row in rows)


def test_the_plain_table_gives_its_question_and_key_once():
    rows = read_answers(FILES["answers.csv"], "answers.csv").rows
    assert {(row.question, row.key) for row in rows} == {("What is the capital of Australia?", ("Canberra",))}
    assert [(row.answer, row.score) for row in rows] == [("Canberra", None), ("Sydney, I think", 0), ("canberra", None)]


def test_the_page_lists_every_option_of_the_command():
    listed = set(re.findall(r"^\| `(--[a-z-]+)", PAGE, re.MULTILINE))
    options = {name for parameter in grade.params for name in parameter.opts if name.startswith("--")}
    assert listed == options
