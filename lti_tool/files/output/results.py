"""A sheet with the engine's results beside its rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lti_tool.files.formats.spellings import column_name
from lti_tool.files.sheet import RESULT_COLUMNS, SIGNATURE_COLUMNS, Row, Sheet
from nlp.rubrics.types import MarkHint
from nlp.types import Suggestion

_TICKS = {0: "n", 1: "y", None: "?"}


@dataclass(frozen=True)
class Outcome:
    """What is written beside one answer. The defaults are those of an answer that no model has read."""

    cluster: int | None = None
    subcluster: int | None = None
    p_pass: float | None = None
    suggestion: Suggestion = "unsure"
    ask_rank: int | None = None
    score: float | None = None
    hints: tuple[MarkHint, ...] = ()
    """One for each item of its rubric."""


def result_table(sheet: Sheet, results: Mapping[Row, Outcome]) -> Iterator[list[str]]:
    """The header, then every row. A row that is missing from `results` is ungrouped and unsure.

    An earlier run's results are replaced. A column that merely shares a name with one of them is kept, renamed.
    """
    names = [column_name(column) for column in sheet.columns]
    earlier_run = set(SIGNATURE_COLUMNS).issubset(names)
    kept = [i for i, name in enumerate(names) if not (earlier_run and name in RESULT_COLUMNS)]
    yield [_without_clash(sheet.columns[i], names) for i in kept] + list(RESULT_COLUMNS)
    for row in sheet.rows:
        cells = row.cells or (row.question, row.student, row.answer)
        yield [cells[i] for i in kept] + _cells(row, results.get(row, Outcome()))


def _without_clash(column: str, names: list[str]) -> str:
    if column_name(column) in RESULT_COLUMNS:
        while column_name(column) in names:
            column = "input_" + column
    return column


def _cells(row: Row, outcome: Outcome) -> list[str]:
    sure_marks = [hint.mark if hint.sure else None for hint in outcome.hints]
    ticks = sure_marks or row.ticks or [None] * len(row.rubric)
    return [
        str(outcome.cluster or ""),
        str(outcome.subcluster or ""),
        _share(outcome.p_pass),
        outcome.suggestion,
        str(outcome.ask_rank or ""),
        _share(outcome.score),
        " ".join(_share(hint.probability) for hint in outcome.hints),
        "".join(_TICKS[tick] for tick in ticks),
    ]


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}"
