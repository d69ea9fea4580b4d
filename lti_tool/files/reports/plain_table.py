"""The plain table: one answer a row, under the columns answer, question, student, key and score."""

import re
from collections.abc import Iterable
from functools import lru_cache

from lti_tool.files.errors import FileError, Tally, excerpt, repeated_column, too_many_answers
from lti_tool.files.formats.header import COLUMNS, Header, body
from lti_tool.files.formats.spellings import EMAIL, position, squashed
from lti_tool.files.formulas import unguard
from lti_tool.files.identities import NO_ANSWER, is_name, is_summary, is_unit
from lti_tool.files.limits import MAX_ANSWERS
from lti_tool.files.sheet import SIGNATURE_COLUMNS, LeftOut, Record, Row, Sheet
from lti_tool.messages import N_

# No grade reaches a thousand, so a comma can only be a decimal one.
_SCORE = re.compile(r"(\+?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?)\s*(%?)")
_NO_SCORE = frozenset({"", "-", "na", "n/a", "nan", "null"})


def read_plain_table(header: Header, records: Iterable[Record], *, with_key: bool) -> Sheet:
    positions = _positions(header)
    if not with_key:
        positions.pop("key", None)
    rows: list[Row] = []
    left_out = []
    tally = Tally()
    own_output = set(SIGNATURE_COLUMNS).issubset(header.names)
    for line, cells in body(header, records):
        if own_output:
            cells = list(map(unguard, cells))
        given = {name: cells[i] for name, i in positions.items()}
        if _is_total(given) or (not rows and _is_units(given, cells)):
            left_out.append(LeftOut(line, given.get("student", "").strip(), NO_ANSWER))
            continue
        row = Row(
            line=line,
            question=given.get("question", "").strip().replace("\r\n", "\n"),
            student=_student(given),
            answer=given["answer"],
            key=_key(given.get("key", "")),
            score=_score(given.get("score", ""), line),
            cells=cells,
        )
        tally.count(row)
        rows.append(row)
    _fill_questions(rows)
    sheet = _without_empty_margins(header.cells, rows)
    sheet.left_out = left_out
    for question_rows in sheet.by_question().values():
        _share_key(question_rows)
    return sheet


def _positions(header: Header) -> dict[str, int]:
    positions: dict[str, int] = {}
    for i, name in enumerate(header.names):
        if name in positions:
            raise repeated_column(header.line, name)
        if name in COLUMNS:
            positions[name] = i
    if (email := position([squashed(cell) for cell in header.cells], EMAIL)) is not None:
        positions["email"] = email
    return positions


def _student(given: dict[str, str]) -> str:
    """An email column stands in where `student` is missing or holds a name."""
    student = given.get("student", "").strip()
    address = given.get("email", "").strip()
    return address if address and (not student or is_name(student)) else student


def _is_total(given: dict[str, str]) -> bool:
    return not given["answer"].strip() and is_summary(given.get("student", "").strip())


def _is_units(given: dict[str, str], cells: list[str]) -> bool:
    """A lone "(b)" or "-" is an answer. It is none where the student or the score is described in that way too."""
    if not all(map(is_unit, cells)):
        return False
    score = given.get("score", "").strip()
    return not given["answer"].strip() or bool(given.get("student", "").strip()) or score not in _NO_SCORE


@lru_cache(maxsize=1)  # Most tables repeat the key on every row.
def _key(cell: str) -> tuple[str, ...]:
    entries = (line.strip() for line in cell.splitlines())
    return tuple(dict.fromkeys(filter(None, entries)))


def _score(cell: str, line: int) -> float | None:
    text = cell.strip().lower()
    if text in _NO_SCORE:
        return None
    if number := _SCORE.fullmatch(text):
        score = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
        if score <= 1:
            return score
    raise FileError(
        N_("Line %(line)s has the score “%(value)s”. A score is a number from 0 to 1, or empty."),
        line=line,
        value=excerpt(cell),
    )


def _fill_questions(rows: list[Row]) -> None:
    """A table's only question may be typed once. Among several, a row without one could belong to any."""
    unnamed = [row for row in rows if not row.question]
    questions = {row.question for row in rows} - {""}
    if not unnamed or not questions:
        return
    if len(questions) > 1:
        raise FileError(
            N_("Line %(line)s has no question. In a table with several questions, every row needs its own."),
            line=unnamed[0].line,
        )
    if len(rows) > MAX_ANSWERS:
        raise too_many_answers(rows[MAX_ANSWERS].line)
    (question,) = questions
    for row in unnamed:
        row.question = question


def _share_key(rows: list[Row]) -> None:
    """Two keys may mean two questions, and joining them would pass wrong answers."""
    first = next((row for row in rows if row.key), rows[0])
    for row in rows:
        if row.key and row.key != first.key and set(row.key) != set(first.key):
            raise FileError(
                N_(
                    "Lines %(first)s and %(line)s give different keys for the same question. "
                    "Put all its accepted answers in one cell, one per line."
                ),
                first=first.line,
                line=row.line,
            )
        row.key = first.key


def _without_empty_margins(columns: list[str], rows: list[Row]) -> Sheet:
    """Spreadsheets save columns with neither a name nor content if they were once touched."""
    kept = [i for i, name in enumerate(columns) if name.strip() or any(row.cells[i].strip() for row in rows)]
    if len(kept) < len(columns):
        for row in rows:
            row.cells = [row.cells[i] for i in kept]
    return Sheet(N_("A plain table"), [columns[i] for i in kept], rows)
