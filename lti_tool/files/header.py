"""Finding the plain table's header under whatever stands above it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from lti_tool.files.sheet import Record

COLUMNS = frozenset({"question", "student", "answer", "key", "score"})
_ROWS_SEARCHED = 50
_TITLE_CELLS = 2


@dataclass(frozen=True)
class Header:
    line: int
    cells: list[str]

    @property
    def names(self) -> list[str]:
        return [column_name(cell) for cell in self.cells]

    @property
    def rank(self) -> tuple[int, int, int]:
        """Higher is more surely the header: a title or a student may say "answer" too."""
        return len(COLUMNS.intersection(self.names)), -self.line, len(self.cells)


def column_name(cell: str) -> str:
    return cell.strip(' \t\r\n\xa0\ufeff"').lower()


def find_header(records: Iterable[Record]) -> Header | None:
    candidates, widest = [], 0
    for row in islice((Header(line, cells) for line, cells in records if any(cells)), _ROWS_SEARCHED):
        names = row.names
        filled = sum(map(bool, names))
        # Below a row as wide as itself, a lone "answer" is a cell in some other kind of table.
        in_other_table = widest > _TITLE_CELLS and widest >= filled and len(COLUMNS.intersection(names)) == 1
        if "answer" in names and not in_other_table:
            candidates.append(row)
        widest = max(widest, filled)
    return max(candidates, key=lambda header: header.rank, default=None)
