"""Searching answers for whole words and quoted phrases, whatever the case and accents."""

import re
import unicodedata

#: A phrase in quotes, or else a word. A minus sign before a letter or a quote says that it must be absent.
_TERM = re.compile(r'(?P<absent>-(?="|[^\W\d]))?(?:"(?P<phrase>[^"]*)"?|(?P<word>\S+))')
_PLAIN_SIGNS = str.maketrans("’‘“”„«»−–", '\'\'"""""--')
_ACCENTS = re.compile("[\u0300-\u0333]")
#: A number is not found in a longer one, nor in its negative: 5 is not in 4.5, 5.2 or -5.
_NUMBER_STARTS = r"(?<!\d[.,])(?:(?<!-)|(?<=\w-))"
_NUMBER_ENDS = r"(?![.,]\d)"
#: Nor is C in C++ or C#, nor "can" in "can't".
_WORD_ENDS = r"(?!\w|\+\+|#|'t\b)"


class Search:
    """It is false when there is nothing to look for."""

    def __init__(self, typed: str) -> None:
        self._terms: list[tuple[re.Pattern[str], bool]] = []
        for term in _TERM.finditer(_folded(typed)):
            if words := (term["phrase"] or term["word"] or "").split():
                self._terms.append((_whole(words), not term["absent"]))

    def __bool__(self) -> bool:
        return bool(self._terms)

    def matches(self, text: str) -> bool:
        folded = _folded(text)
        return all(bool(pattern.search(folded)) == wanted for pattern, wanted in self._terms)


def _whole(words: list[str]) -> re.Pattern[str]:
    """A sign such as = is found anywhere, since it needs no space around it."""
    pattern = r"\s+".join(map(re.escape, words))
    if re.match(r"-?\w", words[0]):
        pattern = r"(?<!\w)" + pattern
    if words[0][0].isdigit():
        pattern = _NUMBER_STARTS + pattern
    if words[-1][-1].isalnum():
        pattern += _WORD_ENDS
    if words[-1][-1].isdigit():
        pattern += _NUMBER_ENDS
    return re.compile(pattern)


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.casefold().translate(_PLAIN_SIGNS))
    # The stroke of ≠ is no accent, and is put back.
    return unicodedata.normalize("NFC", _ACCENTS.sub("", letters))
