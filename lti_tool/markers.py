"""How a text names the pictures and files that came with it: `[img: cell.png]`, `[file: essay.pdf]`."""

import re
from typing import Literal

Attached = Literal["picture", "file"]

#: Canvas draws an equation as a picture, and describes it in full with this prefix. That is text like any other.
_EQUATION = "LaTeX: "
#: A marker has a name, so that `distance[source]` in a program is none.
MARKER = re.compile(rf"\[(?P<kind>img|audio|video|source|iframe|embed|file): (?!{_EQUATION})[^\]\n]{{0,300}}\]?")


def marker(kind: str, name: str) -> str:
    return f"[{kind}: {name}]"


def attached_to(text: str) -> Attached | None:
    """What came with the text that no model can read. Sound and film count as files."""
    kinds = {found["kind"] for found in MARKER.finditer(text)}
    if not kinds:
        return None
    return "picture" if kinds == {"img"} else "file"
