"""Wordings: answers that are the same after a normalisation that never merges meanings."""

import re

from nlp.reading.capitals import without_ordinary_capitals
from nlp.reading.layout import is_program, tidy
from nlp.reading.typography import plain

# One full stop only, since 0.9... is not 0.9, and "!" only after a word, since n! is not n.
_CLOSING_MARK = re.compile(r"(?<=[^. \n]) ?\.$|(?<=[^\W\d_]{3}) ?!{1,9}$")
_LONGEST_MARK = 10


def wording_of(text: str) -> str:
    """Return `text` without differences of spacing, typography, ordinary capitals and closing punctuation.

    Signs, digits and accents stay. So does letter case where it can carry meaning: Co and CO, mW and MW, Aa and aa.
    A program keeps its capitals, its lines and their depths. A blank answer gives "".
    """
    text = tidy(plain(text))
    while closing := _CLOSING_MARK.search(text, max(0, len(text) - _LONGEST_MARK)):
        text = text[: closing.start()]
    return text if is_program(text) else without_ordinary_capitals(text)
