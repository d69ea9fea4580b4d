"""CSV and TSV, as programs and English or Italian spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from charset_normalizer import from_bytes

from lti_tool.files.errors import FileError
from lti_tool.files.header import Header, find_header
from lti_tool.files.limits import MAX_FILE_BYTES, MEGABYTE
from lti_tool.files.sheet import Record
from lti_tool.messages import N_

# The first is in no text. It wins where the header has one cell, so that a lone column keeps its commas.
_SEPARATORS = "\x1f,;\t|"

# An over-long answer is set aside later; it must not stop the others from being read.
csv.field_size_limit(MAX_FILE_BYTES)


def read_delimited(data: bytes) -> tuple[Header, Iterator[Record]] | None:
    """The header and every record, split at the separator that brings out the header. None without a header."""
    text = _decode(data)
    top = text[:MEGABYTE]
    found = [(header, mark) for mark in _SEPARATORS if (header := find_header(_records(top, mark)))]
    if not found:
        return None
    header, separator = max(found, key=lambda pair: pair[0].rank)
    # A space after the separator belongs to the answer, unless the header is typed that way too.
    padded = len(header.cells) > 1 and all(cell.startswith(" ") for cell in header.cells[1:])
    records = _records(text, separator, padded=padded, first=header.line, strict=True)
    return Header(*next(records)), records


def _decode(data: bytes) -> str:
    # Judging by a single character leaves the choice to what decodes, and not to how odd the answers look.
    text = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], steps=1, chunk_size=1, preemptive_behaviour=False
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
