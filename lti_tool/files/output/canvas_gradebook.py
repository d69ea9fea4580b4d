"""The CSV that Canvas's gradebook imports."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

from lti_tool.files.errors import FileError, excerpt
from lti_tool.files.output.csv_output import csv_bytes
from lti_tool.messages import N_

# Canvas drops a column with one of these titles without a word.
_RESERVED = re.compile(
    r"(?:Current|Final) (?:Score|Points|Grade)|Override (?:Score|Grade|Status)|^(?:Student|ID|Section)$"
)


def gradebook_file(title: str, grades: Iterable[tuple[str, str, float]]) -> bytes:
    """Canvas's importer takes a byte-order mark for part of the first cell, so a quote must not follow one."""
    content = csv_bytes(gradebook_rows(title, grades))
    return content.removeprefix(BOM_UTF8) if content.startswith(BOM_UTF8 + b'"') else content


def gradebook_rows(title: str, grades: Iterable[tuple[str, str, float]]) -> Iterator[list[str]]:
    """Rows for (name, Canvas id, points). There is no "Points Possible" row, which would change the assignment."""
    if found := _RESERVED.search(title):
        raise FileError(N_("Canvas ignores a column with “%(words)s” in its title."), words=excerpt(found[0]))
    yield ["Student", "ID", "Section", title]
    for name, canvas_id, points in grades:
        # Canvas falls back on the name when it misses the id, and may so pick a namesake. This name is nobody's.
        label = f"{' '.join(name.split())} [{canvas_id}]".replace("Points Possible", "points possible")
        yield [label, canvas_id, "", f"{points:.2f}"]
