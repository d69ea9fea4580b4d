"""Finding a table's header under whatever stands above it, and the rows that belong to it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from lti_tool.files.errors import FileError, cut_short, too_many_cells
from lti_tool.files.formats.layouts import Layout, export_layout
from lti_tool.files.limits import MAX_CELLS, MAX_COLUMNS, MAX_FILE_ANSWERS
from lti_tool.files.sheet import Record
from lti_tool.messages import N_

COLUMNS = frozenset({"question", "student", "answer", "key", "score"})
#: Rows that hold something, among which the header must be.
_ROWS_SEARCHED = 50
#: A row with more cells than this is part of a table, and no title.
_TITLE_CELLS = 2


@dataclass(frozen=True)
class Header:
    line: int
    cells: list[str]

    @cached_property
    def names(self) -> list[str]:
        return [column_name(cell) for cell in self.cells]

    @cached_property
    def layout(self) -> Layout:
        return export_layout(self.cells) or Layout.PLAIN

    @property
    def rank(self) -> tuple[int, int, int]:
        """Higher is more surely the header: a title or a student may say "answer" too."""
        known = len(COLUMNS.intersection(self.names)) if self.layout is Layout.PLAIN else len(COLUMNS)
        return known, -self.line, len(self.cells)


#: A header, and the records from which it was taken.
Table = tuple[Header, Iterator[Record]]


def column_name(cell: str) -> str:
    return cell.strip(' \t\r\n\xa0\ufeff"').lower()


def find_header(records: Iterable[Record]) -> Header | None:
    rows = (Header(line, cells[:MAX_COLUMNS]) for line, cells in records if any(cells))
    candidates = []
    widest = 0
    for row in islice(rows, _ROWS_SEARCHED):
        names = row.names
        filled = sum(map(bool, names))
        # Below a row as wide as itself, a lone "answer" is a cell in some other kind of table.
        in_other_table = widest > _TITLE_CELLS and widest >= filled and len(COLUMNS.intersection(names)) == 1
        if ("answer" in names and not in_other_table) or row.layout is not Layout.PLAIN:
            candidates.append(row)
        widest = max(widest, filled)
    return max(candidates, key=lambda header: header.rank, default=None)


def body(header: Header, records: Iterable[Record]) -> Iterator[Record]:
    """The records under the header that hold something, each as wide as the header."""
    names = header.names
    width = len(header.cells)
    size = 0
    named = [i for i, name in enumerate(names) if name]
    first = named[0]
    # An LMS writes every cell of a row, so a row that lacks its answers was cut off and is not blank.
    fewest = 0 if header.layout is Layout.PLAIN else named[-1]
    for line, cells in records:
        if line <= header.line or not "".join(cells).strip():
            continue
        if len(cells) != width:
            if "".join(cells[width:]).strip():
                raise FileError(
                    N_(
                        "Line %(line)s has %(found)s cells, but the header has %(expected)s. "
                        "A cell that contains the separator must be in quotation marks."
                    ),
                    line=line,
                    found=len(cells),
                    expected=width,
                )
            if 1 < len(cells) < fewest:
                raise cut_short(line)
            cells = cells[:width] + [""] * (width - len(cells))
        # Files joined end to end repeat their header.
        if width > 1 and column_name(cells[first]) == names[first] and list(map(column_name, cells)) == names:
            continue
        size += width
        # A row that gives no answer is still listed in the preview.
        if size > MAX_FILE_ANSWERS * width:
            raise too_many_cells()
        if size > MAX_CELLS:
            raise FileError(
                N_("At line %(line)s the table passes the limit of %(limit)s cells. Split it by question."),
                line=line,
                limit=MAX_CELLS,
            )
        yield line, cells
