"""What the LMS's exports lose of a text, so that a poorer copy is not taken for another answer."""

import re
from typing import Literal

from lti_tool.files.summaries import with_markers
from lti_tool.markers import MARKER, marker

#: "worksheet": Moodle's grading worksheet. "report": its Responses report in any format but HTML.
Loss = Literal["worksheet", "report"]

#: Moodle takes no empty submission, so a worksheet's row without text stands for a file or a picture.
UNSEEN = marker("file", "…")

_RAISED_OR_LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼ⁿ₀₁₂₃₄₅₆₇₈₉₊₋₌ₙ"
_ON_THE_LINE = str.maketrans(_RAISED_OR_LOWERED + "−", "0123456789+-=n" * 2 + "-")
_OPENING = r"[\^_]\(|(?:frac|sqrt|root|sup|sub|subsup|row)\("
#: What `markup.text_of_html` writes for tags. A student may also have typed any of it.
_MARKUP = rf"\n|^•|^\d{{1,4}}\.(?= )|(?<= )\|(?= )|~~|{_OPENING}|{MARKER.pattern}|\[(?:audio|video)\]"
_WITHOUT_BRACKETS = re.compile(_MARKUP, re.MULTILINE)
_WITH_BRACKETS = re.compile(rf"{_MARKUP}|\)", re.MULTILINE)
_TAKEN_FOR_A_TAG = re.compile(r"<(?!\s)[^>]*>?")


def is_copy_of(whole: str, copy: str, loss: Loss) -> bool:
    """Whether an export with this loss would give `copy` for the text `whole`."""
    if loss == "worksheet":
        return is_flattened(whole, copy)
    summary = with_markers(whole)
    return copy.split() in (summary.split(), _TAKEN_FOR_A_TAG.sub("", summary).split())


def is_flattened(whole: str, flat: str) -> bool:
    """Whether `flat` is `whole` without its lines, lists, exponents and attachments. Every other sign must be there."""
    if flat == UNSEEN:
        return MARKER.search(whole) is not None and is_flattened(whole, "")
    rest = _Rest(flat)
    markup = _WITH_BRACKETS if re.search(_OPENING, whole) else _WITHOUT_BRACKETS
    start = 0
    for found in markup.finditer(whole):
        if not rest.take(whole[start : found.start()]):
            return False
        rest.take(found[0])
        start = found.end()
    return rest.take(whole[start:]) and rest.used_up


class _Rest:
    """A flattened text, read from its start."""

    def __init__(self, flat: str) -> None:
        self._text = " ".join(flat.split())
        self._position = 0

    @property
    def used_up(self) -> bool:
        return self._position == len(self._text)

    def take(self, piece: str) -> bool:
        """Move past `piece` if it comes next, with or without its exponents and indices."""
        wanted = " ".join(piece.split())
        start = self._position + self._text.startswith(" ", self._position)
        found = self._text[start : start + len(wanted)]
        if len(found) < len(wanted) or not (found == wanted or all(map(_can_become, wanted, found))):
            return False
        self._position = start + len(wanted)
        return True


def _can_become(sign: str, flat: str) -> bool:
    if sign in _RAISED_OR_LOWERED:
        return sign.translate(_ON_THE_LINE) == flat.translate(_ON_THE_LINE)
    return sign == flat
