"""Reading a list of items as a teacher pastes it from a document or a spreadsheet."""

import re

_BULLET = re.compile(r"(?:[-*•–]|\d{1,2}[.)])\s+")
_FIGURE = r"(?P<points>[-+−–]?\s?\d{1,4}(?:[.,]\d+)?)"
_UNIT = r"(?:points?|pts?|marks?|punt[oi])\.?"
#: A bare number in round brackets may be a year, and square brackets with no space before them an index.
_ENDINGS = [
    re.compile(rf"\s\[\s*{_FIGURE}\s*(?:{_UNIT})?\s*\]\.?$", re.IGNORECASE),
    re.compile(rf"\s\(\s*{_FIGURE}\s*{_UNIT}\s*\)\.?$", re.IGNORECASE),
    re.compile(rf"\t{_FIGURE}$"),
]
#: What an item is worth until she says otherwise.
USUAL_POINTS = "1"


def items_in(text: str) -> list[tuple[str, str]]:
    """Each line's statement and points, as a form holds them."""
    lines = (line.strip() for line in text.splitlines())
    return [_item(line) for line in lines if line]


def _item(line: str) -> tuple[str, str]:
    if bullet := _BULLET.match(line):
        line = line[bullet.end() :]
    for ending in _ENDINGS:
        if found := ending.search(line):
            points = "".join(found["points"].replace("–", "-").split())
            return line[: found.start()].strip(), points
    return line, USUAL_POINTS
