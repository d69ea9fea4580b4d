"""A sheet with the engine's results beside its rows."""

from collections.abc import Iterator, Mapping

from lti_tool.files.formats.header import column_name
from lti_tool.files.sheet import RESULT_COLUMNS, Row, Sheet
from nlp.types import Result


def result_table(sheet: Sheet, results: Mapping[Row, Result]) -> Iterator[list[str]]:
    """The header, then every row. A row that is missing from `results` is ungrouped and unsure.

    An earlier run's results are replaced. A column that merely shares a name with one of them is kept, renamed.
    """
    names = [column_name(column) for column in sheet.columns]
    earlier_run = set(RESULT_COLUMNS).issubset(names)
    kept = [i for i, name in enumerate(names) if not (earlier_run and name in RESULT_COLUMNS)]
    yield [_without_clash(sheet.columns[i], names) for i in kept] + list(RESULT_COLUMNS)
    for row in sheet.rows:
        cells = row.cells or (row.question, row.student, row.answer)
        yield [cells[i] for i in kept] + _cells(results.get(row))


def _without_clash(column: str, names: list[str]) -> str:
    if column_name(column) in RESULT_COLUMNS:
        while column_name(column) in names:
            column = "input_" + column
    return column


def _cells(result: Result | None) -> list[str]:
    if result is None:
        return ["", "", "", "unsure", ""]
    p_pass = "" if result.p_pass is None else f"{result.p_pass:.4f}"
    return [
        str(result.cluster or ""),
        str(result.subcluster or ""),
        p_pass,
        result.suggestion,
        str(result.ask_rank or ""),
    ]
