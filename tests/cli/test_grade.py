"""The command on the real engine and models."""

import csv
import io
import subprocess
import sys

import pytest
from click.testing import CliRunner

from lti_tool.cli import main
from lti_tool.files.limits import MAX_ANSWER_CHARS
from nlp.rubrics.guide import SURE
from tests.files.samples import MOODLE

RESULTS = ["cluster", "subcluster", "p_pass", "suggestion", "ask_rank", "suggested_score", "p_items", "suggested_ticks"]
PLANTS = "Which gas do plants take in for photosynthesis?"
CAPITAL = "Qual è la capitale della Francia?"
TABLE = [
    ["student", "question", "answer", "key", "score", "note"],
    ["001", PLANTS, "Carbon dioxide", "", "", "=1+1"],
    ["001", CAPITAL, "È Parigi", "Parigi", "", "-5"],
    ["002", PLANTS, "carbon dioxide.", "carbon dioxide\nCO2", "", ""],
    ["002", CAPITAL, "Berlino", "", "", ""],
    ["003", PLANTS, "They eat the soil", "", "", ""],
    ["004", PLANTS, "", "", "", ""],
]
COMMAND = [sys.executable, "-c", "from lti_tool.cli import main; main()", "grade"]


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("GROUPGRADE_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "grade-cache"))
    monkeypatch.chdir(tmp_path)
    save(TABLE)


def save(rows, name="in.csv"):
    with open(name, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def run(*arguments, **options):
    return CliRunner().invoke(main, ["grade", *arguments], catch_exceptions=False, **options)


def rows_of(result):
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_groups_each_question_and_keeps_the_table():
    result = run("in.csv")
    rows = rows_of(result)
    assert list(rows[0]) == TABLE[0] + RESULTS
    assert [list(row.values())[:5] for row in rows] == [row[:5] for row in TABLE[1:]]
    assert [row["note"] for row in rows[:2]] == ["'=1+1", "-5"]
    groups = [(int(row["cluster"]), int(row["subcluster"])) for row in rows]
    assert groups[0] == groups[2] != groups[4]
    p_pass = [float(row["p_pass"]) for row in rows]
    assert min(p_pass[:3]) > 0.5 > max(p_pass[3:])
    assert "1 of 2, English" in result.stderr
    assert "2 of 2, Italian" in result.stderr


def test_language_can_be_stated():
    assert "2 of 2, English" in run("in.csv", "--language", "en").stderr


def test_passfail_makes_no_groups():
    rows = rows_of(run("in.csv", "--pipeline", "passfail"))
    assert {row["cluster"] + row["subcluster"] for row in rows} == {""}
    assert float(rows[0]["p_pass"]) > float(rows[4]["p_pass"])


def test_without_key_or_scores_there_is_no_probability():
    rows = rows_of(run("in.csv", "--no-key"))
    assert {row["p_pass"] for row in rows if row["answer"]} == {""}
    assert rows[1]["key"] == "Parigi"


def test_a_second_run_learns_from_scores_added_to_the_first():
    first = rows_of(run("in.csv", "--no-key"))
    assert first[4]["ask_rank"]
    first[0]["score"], first[4]["score"] = "1", "0"
    save([list(first[0]), *(row.values() for row in first)], "scored.csv")
    result = run("scored.csv", "--no-key")
    second = rows_of(result)
    assert result.stdout.splitlines()[0].split(",") == TABLE[0] + RESULTS
    assert second[0]["note"] == "'=1+1"
    assert [second[i]["suggestion"] for i in (2, 4)] == ["pass", "fail"]
    assert [second[i]["ask_rank"] for i in (0, 2, 4)] == ["", "", ""]


def test_an_over_long_answer_is_set_aside():
    long = "x" * (MAX_ANSWER_CHARS + 1)
    save([*TABLE, ["005", PLANTS, long, "", "", ""], ["005", "Another", long, "", "", ""]], "long.csv")
    result = run("long.csv")
    *others, aside, alone = rows_of(result)
    assert others == rows_of(run("in.csv"))
    assert aside["answer"] == long
    unread = dict.fromkeys(RESULTS, "") | {"suggestion": "unsure"}
    assert {name: aside[name] for name in RESULTS} == {name: alone[name] for name in RESULTS} == unread
    assert "Line 9: the answer has more than 20,000 characters" in result.stderr


def test_from_standard_input_to_a_file(tmp_path):
    result = run("-", "--output", "out.csv", input=(tmp_path / "in.csv").read_bytes())
    assert (result.exit_code, result.stdout) == (0, "")
    assert (tmp_path / "out.csv").read_bytes() == run("in.csv").stdout_bytes


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv can't be read: No such file"),
        (["."], "Is a directory"),
        (["bad.csv", "--output", "in.csv"], "Line 2 has the score “7”"),
        (["in.csv", "--output", "link.csv"], "is the input file"),
        (["in.csv", "--output", "nowhere/out.csv"], "can't be written"),
        (["in.csv", "--output", "out.xlsx"], "End its name in .csv"),
    ],
)
def test_bad_input_gives_one_message_and_changes_nothing(tmp_path, arguments, cause):
    save([["answer", "score"], ["a", "7"]], "bad.csv")
    (tmp_path / "link.csv").symlink_to("in.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    (message,) = result.stderr.splitlines()
    assert cause in message
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_closed_pipe_ends_it_quietly():
    with subprocess.Popen([*COMMAND, "in.csv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.close()
        assert [line.split()[0] for line in process.stderr] == ["Question", "Question"]


def test_it_writes_utf8_in_any_locale_and_loads_no_server_library(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = subprocess.run([*COMMAND, "in.csv"], capture_output=True, encoding="utf-8", check=True)
    assert "È Parigi" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "nlp.engine" in imported
    assert not imported & {"flask", "sqlalchemy", "redis", "rq"}


def test_an_export_gives_a_row_per_answer_and_says_what_it_left_out():
    result = run(str(MOODLE / "quiz-responses-full-it.csv"))
    rows = rows_of(result)
    assert list(rows[0]) == ["question", "student", "answer", *RESULTS]
    assert len(rows) == 21
    assert [bool(row["p_pass"]) for row in rows[:3]] == [False, False, True]
    assert {row["answer"]: row["suggestion"] for row in rows}["Median"] == "pass"
    assert "HTML table" in result.stderr
    assert "Left out, line 10: The attempt was not handed in." in result.stderr
    assert len(rows_of(run(str(MOODLE / "quiz-responses-en.json"), "--attempts", "all"))) == 24


def test_an_archive_with_its_worksheet():
    files = [str(MOODLE / f"assign-{name}") for name in ("all-submissions-group-en.zip", "worksheet-group-en.csv")]
    rows = rows_of(run(files[0], "--worksheet", files[1]))
    assert [(row["student"][:2], "x²" in row["answer"]) for row in rows[1:3]] == [("s2", False), ("s3", True)]


def test_pictures_and_files_are_set_aside_and_an_empty_cloze_is_a_blank():
    folder = MOODLE.with_name("attached")
    pictures = run(str(folder / "picture-only.zip"))
    files = run(str(folder / "file-only.zip"), "--worksheet", str(folder / "file-only.csv"))
    for row in [*rows_of(pictures)[:3], rows_of(files)[1]]:
        assert [row[name] for name in RESULTS] == ["", "", "", "unsure", "", "", "", ""]
    assert "Line 1, 2, 3: the answer has a picture" in pictures.stderr
    assert "Line 3: the student handed in a file" in files.stderr
    empty = rows_of(run(str(folder / "cloze.csv")))[3]
    assert (empty["answer"], empty["suggestion"]) == ("", "fail")


def test_the_answers_tell_the_language_whatever_the_question_is_in():
    prompt = "Why is it that the ice in the glass floats on the water, and what does that show of the two?"
    texts = ["perché è meno denso", "ha densità minore", "pesa meno dell'acqua"]
    save([["question", "answer"], *([prompt, text] for text in texts)])
    assert "Italian" in run("in.csv").stderr


def test_a_rubric_gives_ticks_and_a_score_and_keeps_her_own():
    rubric = "Plants take in carbon dioxide [3]\nPlants give off oxygen [1]"
    answers = ["They take in carbon dioxide. They give off oxygen.", "They take in carbon dioxide.", "Soil", ""]
    table = [[answer, "", "", "-"] for answer in answers] + [["The gas we breathe out", rubric, "yn", ""]]
    save([["answer", "rubric", "ticks", "score"], *table, ["Air", "", "", "0.7"]], "rubric.csv")
    both, one, neither, blank, ticked, scored = rows = rows_of(run("rubric.csv"))
    assert [float(row["suggested_score"]) for row in rows] == [1, 0.75, 0, 0, 0.75, 0.7]
    assert [float(p) > 0.5 for p in one["p_items"].split()] == [True, False]
    for row in (both, one, neither, blank, ticked):
        for p, tick in zip(map(float, row["p_items"].split()), row["suggested_ticks"], strict=True):
            assert tick in ("y?" if p >= SURE else "n?" if 1 - p >= SURE else "?")
    assert ticked["suggested_ticks"] == "yn"
    assert "?" in neither["suggested_ticks"] + one["suggested_ticks"]
    assert blank["suggested_ticks"] == "nn"
    assert (ticked["p_items"], ticked["suggestion"], ticked["ask_rank"]) == ("1.0000 0.0000", "pass", "")
    assert scored["suggestion"] == "pass"
    assert all(row["cluster"] for row in rows)


def test_without_a_rubric_there_is_a_score_wherever_there_is_a_probability():
    for rows in (rows_of(run("in.csv")), rows_of(run("in.csv", "--no-key"))):
        assert [bool(row["suggested_score"]) for row in rows] == [bool(row["p_pass"]) for row in rows]
        assert {row["p_items"] + row["suggested_ticks"] for row in rows} == {""}


def test_bad_ticks_give_one_message():
    save([["answer", "rubric", "ticks"], ["a", "It is so [1]", "yes"]], "bad.csv")
    result = run("bad.csv")
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert "Line 2 has the ticks “yes”" in result.stderr


def test_choice_questions_are_left_out_unless_asked_for():
    save(
        [
            ["Email address", "Question 1", "Response 1", "Question 2", "Response 2"],
            ["a@x", "Pick: a; b", "a", PLANTS, ""],
        ]
    )
    result = run("in.csv")
    assert [row["question"] for row in rows_of(result)] == [PLANTS]
    assert "--all-questions: “Pick: a; b”" in result.stderr
    assert [row["question"] for row in rows_of(run("in.csv", "--all-questions"))] == ["Pick: a; b", PLANTS]
    save([["Email address", "Question 1", "Response 1"], ["a@x", "Pick: a; b", "a"]])
    assert run("in.csv").exit_code == 2
