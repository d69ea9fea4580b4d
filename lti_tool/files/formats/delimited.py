"""CSV and TSV, as programs and English or Italian spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from charset_normalizer import from_bytes

from lti_tool.files.errors import FileError, too_many_cells
from lti_tool.files.formats.header import Header, Table, find_header
from lti_tool.files.limits import MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES, MAX_LINES, MEGABYTE
from lti_tool.files.sheet import Record
from lti_tool.messages import N_

# The first is in no text. It wins where the header has one cell, so that a lone column keeps its commas.
_SEPARATORS = "\x1f,;\t|"
#: Lines that are joined again to look for a header. Its search ends long before.
_HEADER_LINES = 1000
_OPENING_FENCE = re.compile(r"\s*(```|~~~)")
#: What English and Italian spreadsheets save.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

# An over-long answer is set aside later; it must not stop the others from being read.
csv.field_size_limit(MAX_FILE_BYTES)


def read_delimited(text: str) -> Table | None:
    """The header and every record, split at the separator that brings out the header. None without a header."""
    # A row is built whole before anything can count it, and an empty line costs time but no cell.
    if max(map(text.count, _SEPARATORS)) > MAX_CELLS or max(map(text.count, "\r\n")) > MAX_LINES:
        raise too_many_cells()
    text = _unfenced(text)
    top = text[:MEGABYTE]
    if found := _find(top):
        header, separator = found
        if separator != "," or not _has_lines_as_cells(top, header):
            return _table(text, header, separator)
    return read_unsplit(_records(text, ";"))


def read_unsplit(records: Iterable[Record]) -> Table | None:
    """Italian Excel splits a CSV at semicolons only, so a comma-separated one is saved with its lines as cells."""
    lines = (";".join(cells).rstrip(";") + "\n" for _, cells in records)
    top = "".join(islice(lines, _HEADER_LINES))
    if found := _find(top[:MEGABYTE]):
        header, separator = found
        if separator == ",":
            return _table(top + "".join(lines), header, separator)
    return None


def _unfenced(text: str) -> str:
    """A table that was copied from a chat stands in a Markdown fence. The opening one passes for a title."""
    opening = _OPENING_FENCE.match(text)
    return text.rstrip().removesuffix(opening[1]) if opening and text.rstrip().endswith(opening[1]) else text


def _has_lines_as_cells(top: str, header: Header) -> bool:
    """A header without quotation marks comes through that unharmed, but for padding. Other lines do not."""
    rows = (cells for line, cells in _records(top, ",") if line > header.line and cells)
    return header.cells[-1].endswith(";") or any(len(cells) < len(header.cells) and ',"' in cells[0] for cells in rows)


def _find(top: str) -> tuple[Header, str] | None:
    found = [(header, mark) for mark in _SEPARATORS if (header := find_header(_records(top, mark)))]
    return max(found, key=lambda pair: pair[0].rank, default=None)


def _table(text: str, header: Header, separator: str) -> Table:
    padded = _is_padded(header, separator)
    records = _records(text, separator, padded=padded, first=header.line, strict=True)
    header = Header(*next(records))
    if len(header.cells) > MAX_COLUMNS:
        raise too_many_cells()
    return header, records


def _is_padded(header: Header, separator: str) -> bool:
    """A space after the separator belongs to the answer, unless the header is typed that way too.

    A cell that needs quotation marks does not count against that, since some programs put no space before one.
    """
    later = header.cells[1:]
    unspaced = [cell for cell in later if not cell.startswith(" ")]
    needs_quoting = {separator, '"', "\n"}
    return len(unspaced) < len(later) and all(needs_quoting.intersection(cell) for cell in unspaced)


def decode(data: bytes) -> str:
    # The library's defaults refuse or misread short files with many signs. Sampling one character, however odd it is,
    # leaves the choice to which of the encodings can decode the file.
    text = from_bytes(
        data, cp_isolation=_ENCODINGS, steps=1, chunk_size=1, threshold=100, preemptive_behaviour=False
    ).best()
    if text is None:
        raise FileError(N_("The file is not text in a known encoding. Save it as “CSV UTF-8” or XLSX."))
    return str(text)


def _records(
    text: str, separator: str, *, padded: bool = False, first: int = 1, strict: bool = False
) -> Iterator[Record]:
    lines = islice(io.StringIO(text, newline=""), first - 1, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=strict)
    line = first
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except csv.Error:
        raise FileError(
            N_(
                "Line %(line)s has a quotation mark that opens a cell and does not close it at the cell's end. "
                "Put the whole cell in quotation marks and double those inside it."
            ),
            line=line,
        ) from None
