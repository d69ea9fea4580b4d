"""A plain table's `rubric` and `ticks`."""

import re

from lti_tool.files.errors import FileError, excerpt, repeated_column
from lti_tool.files.formats.header import Header
from lti_tool.files.formats.spellings import column_names
from lti_tool.files.limits import MAX_ITEM_CHARS, MAX_ITEMS
from lti_tool.files.sheet import Row, Sheet
from lti_tool.messages import N_
from nlp.rubrics.types import Criterion, Mark, full_points

# No item is worth a thousand points, so a comma can only be a decimal one.
_ITEM = re.compile(r"(.*\S)\s*\[\s*([-+−–]?)\s*(\d{1,3}(?:[.,]\d+)?|[.,]\d+)\s*\]\.?")
# Points that are followed by another item with its own, but not an index as in "a[0]".
_POINTS_INSIDE = re.compile(r"\s\[[-+−–]?\d+(?:[.,]\d+)?\][;,.|]?\s+[A-ZÀ-Ù]")
_TICKS = {"y": 1, "n": 0, "?": None}


def read_rubrics(header: Header, sheet: Sheet) -> None:
    """Fill in each row's `rubric` and `ticks`, from its cells."""
    names = column_names(sheet.columns)
    for name in ("rubric", "ticks"):
        if names.count(name) > 1:
            raise repeated_column(header.line, name)
    for rows in sheet.by_question().values():
        if "rubric" in names:
            _share_rubric(rows, names.index("rubric"))
        if rows[0].rubric:
            sheet.points[rows[0].question] = full_points(rows[0].rubric)
        if "ticks" in names:
            for row in rows:
                row.ticks = _ticks(row.cells[names.index("ticks")], row)


def _share_rubric(rows: list[Row], position: int) -> None:
    """Ticks go by the order of the items, so the same items in another order are another rubric."""
    given = [row for row in rows if row.cells[position].strip()]
    if not given:
        return
    first, *others = given
    rubric = _rubric(first.cells[position], first.line)
    for row in others:
        if row.cells[position] != first.cells[position] and _rubric(row.cells[position], row.line) != rubric:
            raise FileError(
                N_(
                    "Lines %(first)s and %(line)s give different rubrics for the same question. "
                    "Put all its items in one cell, one per line."
                ),
                first=first.line,
                line=row.line,
            )
    for row in rows:
        row.rubric = rubric


def _rubric(cell: str, line: int) -> tuple[Criterion, ...]:
    entries = [entry.strip() for entry in cell.splitlines() if entry.strip()]
    if len(entries) > MAX_ITEMS:
        raise FileError(N_("The rubric on line %(line)s has more than %(limit)s items."), line=line, limit=MAX_ITEMS)
    if len(entries) == 1 and _POINTS_INSIDE.search(entries[0]):
        raise FileError(
            N_("The rubric on line %(line)s has several items in a row. Put each on its own line within the cell."),
            line=line,
        )
    return tuple(_item(entry, line) for entry in entries)


def _item(entry: str, line: int) -> Criterion:
    if len(entry) > MAX_ITEM_CHARS:
        raise FileError(
            N_("The rubric on line %(line)s has an item of more than %(limit)s characters. An item is one statement."),
            line=line,
            limit=MAX_ITEM_CHARS,
        )
    item = _ITEM.fullmatch(entry)
    if not item:
        raise FileError(
            N_(
                "The rubric on line %(line)s has the item “%(value)s”. An item is a statement and then its points in "
                "square brackets, as in “The window is halved [2]”."
            ),
            line=line,
            value=excerpt(entry),
        )
    statement, sign, figure = item.groups()
    points = float(figure.replace(",", "."))
    return Criterion.item(statement, points if sign in ("", "+") else -points)


def _ticks(cell: str, row: Row) -> tuple[Mark | None, ...]:
    letters = "".join(cell.lower().split())
    if not letters:
        return ()
    if not row.rubric:
        raise FileError(N_("Line %(line)s has ticks, but its question has no rubric."), line=row.line)
    if len(letters) != len(row.rubric) or not _TICKS.keys() >= set(letters):
        raise FileError(
            N_(
                "Line %(line)s has the ticks “%(value)s”. Give one y, n or ? for each of the rubric's items, "
                "%(count)s in all, or leave the cell empty."
            ),
            line=row.line,
            value=excerpt(cell),
            count=len(row.rubric),
        )
    return tuple(_TICKS[letter] for letter in letters)
