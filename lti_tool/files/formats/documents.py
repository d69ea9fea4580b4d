"""Tables that come as HTML or JSON, as Moodle's reports can."""

import json
import re
from collections.abc import Mapping

from lti_tool import markup
from lti_tool.files.errors import FileError, cut_short, too_many_cells
from lti_tool.files.formats.header import Table, find_header
from lti_tool.files.limits import MAX_PARTS
from lti_tool.messages import N_

_HTML = re.compile(r"\s*<(?:!doctype|html|head|meta|body|table)\b", re.IGNORECASE)
_TABLE_END = re.compile(r"</table\s*>", re.IGNORECASE)
_JSON = re.compile(r"\s*\[\s*(?:\[\s*)?(?:\{|\]\s*\]?\s*$)")


def is_html(text: str) -> bool:
    return bool(_HTML.match(text))


def is_json(text: str) -> bool:
    return bool(_JSON.match(text[:1000]))


def read_html(text: str) -> Table | None:
    """Rows are numbered as lines. Moodle writes a cell's line breaks as they are, so white space is kept."""
    _check_parts(text.count("<") + text.count("&"))
    cells = _Cells()
    markup.parse(text, cells)
    table = _table(cells.rows)
    if table and not _TABLE_END.search(text):
        raise cut_short(len(cells.rows))
    return table


def read_json(text: str) -> Table | None:
    # An empty list or object takes some twenty times its size in memory.
    _check_parts(text.count(",") + 6 * (text.count("[") + text.count("{")))
    try:
        entries = json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
    except json.JSONDecodeError as error:
        raise cut_short(error.lineno) from None
    except RecursionError:
        return None
    if len(entries) == 1 and isinstance(entries[0], list):
        entries = entries[0]
    if not entries or not all(isinstance(entry, dict) for entry in entries):
        return None
    names = list(dict.fromkeys(name for entry in entries for name in entry))
    _check_parts(len(names) * len(entries))
    header = [_text(name) for name in names]
    rows = [[_text(entry.get(name)) for name in names] for entry in entries]
    return _table([header, *rows])


def _text(value: object) -> str:
    if isinstance(value, dict | list):
        raise FileError(N_("This JSON is not a table: one of its values is a list or an object."))
    # JSON can spell half a character, which nothing else can store.
    return "" if value is None else str(value).encode(errors="replace").decode()


def _check_parts(count: int) -> None:
    if count > MAX_PARTS:
        raise too_many_cells()


def _table(rows: list[list[str]]) -> Table | None:
    header = find_header(enumerate(rows, 1))
    return (header, enumerate(rows, 1)) if header else None


class _Cells:
    def __init__(self) -> None:
        self.rows: list[list[str]] = [[]]
        self._cell: list[str] | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "tr" and self.rows[-1]:
            self.rows.append([])
        elif tag in ("td", "th"):
            self.end(tag)
            self._cell = []
        elif tag == "br":
            self.data("\n")

    def end(self, tag: str) -> None:
        if tag in ("td", "th") and self._cell is not None:
            self.rows[-1].append("".join(self._cell))
            self._cell = None

    def data(self, text: str) -> None:
        if self._cell is not None:
            self._cell.append(text)
