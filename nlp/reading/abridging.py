"""Cutting a long text down to what the models have time to read."""

import re
import textwrap
from collections.abc import Collection

SENTENCE_END = re.compile(r"(?<=\w{3}[.!?;]) |(?<=\)[.;]) ")
# A longer sentence is taken in parts, so that a text without full stops can be abridged too.
PASSAGE_CHARACTERS = 300

_WORD = re.compile(r"\w+")


def abridge(text: str, limit: int, wanted: Collection[str]) -> str:
    """Return at most `limit` characters: the passages that have most of the `wanted` words, in their own order."""
    if len(text) <= limit:
        return text
    sentences = SENTENCE_END.split(text)
    passages = [part for sentence in sentences for part in textwrap.wrap(sentence, PASSAGE_CHARACTERS)]
    hits = {passage: sum(word in wanted for word in set(_WORD.findall(passage.lower()))) for passage in passages}
    kept = set()
    room = limit
    for passage in sorted(hits, key=hits.__getitem__, reverse=True):
        room -= len(passage) + 1
        if room < 0:
            break
        kept.add(passage)
    return " ".join(passage for passage in hits if passage in kept)


def ending(text: str, limit: int) -> str:
    """Return the last sentences that fit in `limit` characters or, if none does, the last words."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    tail = text[-limit:]
    cut = SENTENCE_END.search(tail)
    return tail[cut.end() :] if cut else tail.partition(" ")[2]
