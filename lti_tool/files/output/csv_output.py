"""CSV for people to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import TextIO

from lti_tool.files.formulas import guard


def csv_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    """With a byte-order mark, without which Excel garbles accents. Moodle and Canvas both skip it."""
    stream = io.StringIO(newline="")
    write_csv(stream, rows)
    return stream.getvalue().encode("utf-8-sig")


def write_csv(stream: TextIO, rows: Iterable[Sequence[str]]) -> None:
    """Write `rows` so that no cell is a formula. `stream` must not translate line ends."""
    plain = csv.writer(stream)
    quoted = csv.writer(stream, quoting=csv.QUOTE_ALL)
    for row in rows:
        # LibreOffice also splits at bare semicolons and tabs, which would start a cell that nothing guards.
        text = "".join(row)
        writer = quoted if ";" in text or "\t" in text else plain
        writer.writerow(map(guard, row))
