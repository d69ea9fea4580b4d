"""Finding a table's header under whatever stands above it, and the rows that belong to it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from lti_tool.files.errors import FileError, cut_short, too_many_cells
from lti_tool.files.formats.form_columns import PEOPLE, Role, roles_of
from lti_tool.files.formats.layouts import Layout, layout_of
from lti_tool.files.formats.spellings import column_name, column_names
from lti_tool.files.limits import MAX_CELLS, MAX_COLUMNS, MAX_FILE_ANSWERS
from lti_tool.files.sheet import Record
from lti_tool.messages import N_

COLUMNS = frozenset({"question", "student", "answer", "key", "score"})
#: Rows that hold something, among which the header must be.
_ROWS_SEARCHED = 50
#: A row with more cells than this is part of a table, and no title.
_TITLE_CELLS = 2
#: The `sureness` of a row that has "answer" and no other known name.
_LONE_ANSWER = (1, 0)
#: A cell of the line under a Markdown table's header.
_RULE = re.compile(r"\s*(?::?-{3,}:?\s*)?")


@dataclass(frozen=True)
class Header:
    line: int
    cells: list[str]

    @cached_property
    def names(self) -> list[str]:
        return column_names(self.cells)

    @cached_property
    def layout(self) -> Layout | None:
        return layout_of(self.cells)

    @cached_property
    def sureness(self) -> tuple[int, int]:
        """Higher is more surely a header: a title or a student may say "answer" too, and any table may be a form."""
        if self.layout is Layout.FORM:
            roles = roles_of(self.cells)
            return 0, 2 * bool(PEOPLE.intersection(roles)) + (Role.QUESTION in roles)
        return len(COLUMNS.intersection(self.names)) if self.layout is Layout.PLAIN else len(COLUMNS), 0

    @cached_property
    def filled(self) -> int:
        return sum(map(bool, self.names))

    @property
    def rank(self) -> tuple[int, ...]:
        """Of two forms' headers the wider wins, since the details above a table may look like one."""
        width = self.filled if self.layout is Layout.FORM else 0
        return *self.sureness, width, -self.line, len(self.cells)


#: A header, and the records from which it was taken.
Table = tuple[Header, Iterator[Record]]


def find_header(records: Iterable[Record]) -> Header | None:
    rows = (Header(line, cells[:MAX_COLUMNS]) for line, cells in records if any(cells))
    candidates: list[Header] = []
    widest = 0
    for row in islice(rows, _ROWS_SEARCHED):
        # Below a form's header, or a row as wide as itself, a row is part of that table.
        under_a_form = any(above.layout is Layout.FORM and above.filled >= row.filled for above in candidates)
        in_a_table = under_a_form or (widest > _TITLE_CELLS and widest >= row.filled)
        if row.layout and not (in_a_table and row.sureness <= _LONE_ANSWER):
            candidates.append(row)
        widest = max(widest, row.filled)
    return max(candidates, key=lambda header: header.rank, default=None)


def body(header: Header, records: Iterable[Record]) -> Iterator[Record]:
    """The records under the header that hold something, each as wide as the header."""
    names = list(map(column_name, header.cells))
    width = len(header.cells)
    size = 0
    named = [i for i, name in enumerate(names) if name]
    first = named[0]
    # An LMS writes every cell of a row, so a row that lacks its answers was cut off and is not blank.
    fewest = 0 if header.layout in (Layout.PLAIN, Layout.FORM) else named[-1]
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
        if width > 1 and line == header.line + 1 and cells[first].strip() and all(map(_RULE.fullmatch, cells)):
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
