"""Cutting an answer into sentences, list entries and clauses, as offsets into the student's own text."""

import re
from collections.abc import Iterator

from nlp.rubrics.types import Span

# A longer sentence usually makes several points, and its vector blurs them.
LONGEST_WORDS = 32
# A shorter part of a sentence can't be understood alone.
SHORTEST_CLAUSE_WORDS = 6
# Text without spaces is cut into words of this length, which bounds the length of a passage.
_LONGEST_WORD = 40

_WORD = re.compile(rf"\S{{1,{_LONGEST_WORD}}}")
_BOUNDARY = re.compile(
    r"""
    \n(?![ \t]*[a-zà-ù])                      # A line break, unless a sentence runs on over it.
    | (?<=[.!?:;\n\r])\n
    | (?<=[^\W\d_]{2}[.!?;])\s                # The end of a sentence, but not "e.g." or "1."
    | (?:(?<=[\d)\]"”][.!?;]) | (?<=\d\s\w\.) | (?<=\d\w\.))\s(?=\s*[A-ZÀ-Ù])  # After a number or its unit.
    | (?<=[a-zà-ù]{3}\.)(?=[A-Z][a-z]+\s)     # The same with its space forgotten.
    | \s(?=[•▪●]) | \s\s(?=[-*]\s?[^\W\d_])   # The next entry of a list that has lost its line breaks.
    | <br\s?/?>
    """,
    re.VERBOSE,
)
_ABBREVIATION = re.compile(r"\b(?:es|ex|eg|ie|vs|cf|cfr|fig|art|approx|resp|incl|dr|mr|mrs|prof)\.$", re.IGNORECASE)
_BULLET = re.compile(r"\s*(?:[•▪●]\s*|[-*–]\s+|-(?=[^\W\d_]{2})|\(?\d{1,2}[.)]\s+(?=\D)|\(?[a-h]\)\s+)?")


def passages_of(text: str, connectives: frozenset[str]) -> list[Span]:
    """Return the passages in order. They don't overlap, and only a blank has none.

    `connectives` are the words that start a clause in the text's language.
    """
    return [clause for sentence in sentences_of(text) for clause in _clauses(text, sentence, connectives)]


def sentences_of(text: str) -> list[Span]:
    """Return the sentences and list entries, however long."""
    sentences: list[Span] = []
    leads_on = False
    for start, end in _pieces(text):
        if leads_on:
            start, _ = sentences.pop()
        sentences.append((start, end))
        leads_on = _leads_on(text, start, end)
    return sentences


def _pieces(text: str) -> Iterator[Span]:
    cuts = [0, *(offset for boundary in _BOUNDARY.finditer(text) for offset in boundary.span()), len(text)]
    for start, end in zip(cuts[::2], cuts[1::2], strict=True):
        piece = text[start:end].rstrip()
        bullet = _BULLET.match(piece)
        skipped = bullet.end() if bullet else 0
        if piece[skipped:]:
            yield start + skipped, start + len(piece)


def _leads_on(text: str, start: int, end: int) -> bool:
    """A lone "No." or "Advantages:" belongs to what follows it, and so does what ends in an abbreviation."""
    tail = text[max(start, end - _LONGEST_WORD) : end]
    is_lone_word = end - start == len(tail) and len(tail.split()) == 1 and tail[-1] in ".:!"
    return is_lone_word or bool(_ABBREVIATION.search(tail))


def _clauses(text: str, sentence: Span, connectives: frozenset[str]) -> Iterator[Span]:
    words = list(_WORD.finditer(text, *sentence))
    first = 0
    while len(words) - first > LONGEST_WORDS:
        cut = first + _best_cut([word[0] for word in words[first : first + 2 * LONGEST_WORDS]], connectives)
        yield words[first].start(), words[cut - 1].end()
        first = cut
    yield words[first].start(), words[-1].end()


def _best_cut(words: list[str], connectives: frozenset[str]) -> int:
    """Return how many words go before the cut: at the clearest break, and of those the nearest to the middle."""

    def merit(cut: int) -> tuple[int, float]:
        clearness = (words[cut - 1][-1] in ",:;.)") + (words[cut].lower() in connectives)
        return clearness, -abs(cut - len(words) / 2)

    last = min(LONGEST_WORDS, len(words) - SHORTEST_CLAUSE_WORDS)
    return max(range(SHORTEST_CLAUSE_WORDS, last + 1), key=merit)
