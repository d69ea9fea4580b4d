"""Cutting an answer into the stretches that its passages highlight."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple


class Stretch(NamedTuple):
    text: str
    #: The labels of the passages that it lies in, and of those that begin with it.
    within: list[int | str]
    begins: list[int | str]


def stretches(text: str, passages: Mapping[int | str, tuple[int, int] | None]) -> list[Stretch]:
    """All of the text, in order. Passages may overlap."""
    spans = {label: span for label, span in passages.items() if span}
    cuts = {0, len(text)}.union(*spans.values())
    found = []
    for start, end in pairwise(sorted(cuts)):
        within = [label for label, span in spans.items() if span[0] <= start < span[1]]
        begins = [label for label in within if spans[label][0] == start]
        found.append(Stretch(text[start:end], within, begins))
    return found
