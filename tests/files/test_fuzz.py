"""Whatever is done to a real file, it is read or refused with a message. FUZZ_ROUNDS runs it for longer."""

import io
import json
import os
import random
import zipfile

import pytest

from lti_tool.files import FileError, read_answers
from lti_tool.files.output.csv_output import csv_bytes
from lti_tool.files.output.results import result_table
from tests.files.samples import CLASSIC, GOOGLE_FORM, NEW, canvas_page, rows_of, sample, saved
from tests.files.workbooks import archive

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 300))
WORKSHEET, ARCHIVE = sample("assign-worksheet-group-en.csv"), sample("assign-all-submissions-group-en.zip")
TABLES = {
    "plain": b'question,student,answer,key,score\nWhy?,1,"a, b",k,0.5\nWhy?,2,c,,\n',
    "responses": sample("quiz-responses-full-it.csv"),
    "worksheet": WORKSHEET,
    "classic": CLASSIC.encode(),
    "new": NEW.encode(),
    "form": GOOGLE_FORM.encode(),
}
OTHERS = {name: sample(f"quiz-responses-full-en.{name}") for name in ("html", "json", "xlsx", "ods")} | {"zip": ARCHIVE}
OTHERS["canvas"] = archive({"ann_1_text.html": canvas_page("<p>a</p>"), "bo_LATE_2_9_b.pdf": "b"})
PIECES = [
    *',;"\n\r\0<>[]{}-%٣²\ufeff',
    *(
        "",
        "\\ud800",
        "&#xd800;",
        "&#0;",
        "<td>",
        "</tr>",
        "<table>",
        "</body>",
        "<sup>",
        "</ol>",
        "<!--",
        "null",
        "NaN",
    ),
    *("9" * 5000, "1e999", "31/02/2027 25:61", "1/1/99999999999", "10:00 +99:99", "0", "1:", "answer", "Response 1"),
    *("ItemType", "Question 1", "Risposta giusta", "Finished", "Participant", "%(line)s", "s1@example.com"),
]


def with_other_bytes(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 5)):
        at, source = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        put = chance.choice([chance.choice(PIECES).encode(), chance.randbytes(1), data[source : source + 40]])
        data[at : at + chance.choice([0, len(put), len(put), 30])] = put
    return bytes(data)


def with_other_cells(data, chance):
    rows = rows_of(data)
    for _ in range(chance.randint(1, 8)):
        row, column = chance.choice([rows[0], chance.choice(rows)]), chance.randrange(len(rows[0]))
        if chance.random() < 0.7:
            row[column] = chance.choice([chance.choice(PIECES), chance.choice(row)])
        elif len(rows[0]) > 1:
            rows = [cells[:column] + cells[column + 1 :] for cells in rows]
    return saved(rows, delimiter=chance.choice(",;\t"))


def with_another_member(data, chance):
    with zipfile.ZipFile(io.BytesIO(data)) as original:
        members = {name: original.read(name) for name in original.namelist()}
    name = chance.choice([name for name in members for _ in range(1 + len(members[name]) // 500)])
    return archive(members | {name: with_other_bytes(members[name], chance)})


def check(data, companion=None):
    """Whether the file was read."""
    try:
        sheet = read_answers(data, "file", companion=companion and (companion, "other"))
    except FileError as error:
        assert len(str(error)) < 500
        json.dumps(error.message, ensure_ascii=False).encode()
        return False
    assert len(rows_of(csv_bytes(result_table(sheet, {})))) == len(sheet.rows) + 1 > 1
    json.dumps([sheet.points, sheet.warnings, [vars(row) for row in sheet.left_out]], allow_nan=False)
    return True


@pytest.mark.parametrize("name", [*TABLES, *OTHERS])
def test_a_damaged_file_is_read_or_refused(name):
    chance, data = random.Random(name), (TABLES | OTHERS)[name]
    other = with_other_cells if name in TABLES else with_another_member if data[:2] == b"PK" else with_other_bytes
    # Each workbook is read in a process of its own.
    rounds = ROUNDS // 20 if name in ("xlsx", "ods") else ROUNDS
    companion = {"zip": WORKSHEET, "worksheet": ARCHIVE}.get(name)
    outcomes = {
        check(chance.choice([with_other_bytes, other])(data, chance), chance.choice([None, companion]))
        for _ in range(rounds)
    }
    assert outcomes == {True, False}
