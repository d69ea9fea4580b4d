"""CSV for people to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from typing import TextIO

from lti_tool.files.formulas import guard


def write_csv(stream: TextIO, rows: Iterable[Sequence[str]]) -> None:
    """Write `rows` so that no cell is a formula. `stream` must not translate line ends."""
    plain, quoted = csv.writer(stream), csv.writer(stream, quoting=csv.QUOTE_ALL)
    for row in rows:
        # LibreOffice also splits at bare semicolons and tabs, which would start a cell that nothing guards.
        text = "".join(row)
        writer = quoted if ";" in text or "\t" in text else plain
        writer.writerow(map(guard, row))
