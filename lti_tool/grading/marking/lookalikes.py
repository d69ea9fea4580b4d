"""Answers or passages that are nearly the same, and were given different points."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from rapidfuzz import fuzz, process

from lti_tool.db.rubrics import Criterion, Mark
from lti_tool.grading.marking.entries import Entry, Sheet, split
from nlp.reading.languages import in_any_language
from nlp.reading.wording import wording_of

#: The percentage of their letters that two texts share, in order.
NEARLY_THE_SAME = 90
#: Of each mark, this many of the commonest texts are compared, which bounds the time.
MOST_COMPARED = 300
MOST_PAIRS = 10
_NEGATIONS = in_any_language(lambda rules: rules.negations)
_WORD = re.compile(r"[\w']+")
_FIGURE_OR_SIGN = re.compile(r"-?\d+|[<>=+*/^]")


class Graded(NamedTuple):
    """Answers with one mark, whose passages, or whole texts, have one wording."""

    mark: Mark
    wording: str
    entries: list[Entry]


class Pair(NamedTuple):
    likeness: float
    better: Graded
    worse: Graded


def graded_differently(sheet: Sheet) -> list[Pair]:
    """The most alike first. Each text is named once for each mark that it is held against."""
    pairs = [pair for criterion, entries in sheet.items() for pair in _pairs(criterion, entries)]
    return sorted(pairs, key=lambda pair: -pair.likeness)[:MOST_PAIRS]


def _pairs(criterion: Criterion, entries: list[Entry]) -> Iterator[Pair]:
    by_mark = split((entry for entry in entries if not entry.attached), lambda entry: entry.mark_id)
    lowest_first = sorted(criterion.marks, key=lambda mark: mark.points)
    graded = {mark: _commonest(mark, by_mark.get(mark.id, [])) for mark in lowest_first}
    for lower, higher in combinations(lowest_first, 2):
        if lower.points == higher.points:
            continue
        unpaired = {one.wording: one for one in graded[higher]}
        for worse in graded[lower]:
            alike = process.extract(worse.wording, list(unpaired), scorer=fuzz.ratio, score_cutoff=NEARLY_THE_SAME)
            for wording, likeness, _ in alike:
                if _details(wording) == _details(worse.wording):
                    yield Pair(likeness, unpaired.pop(wording), worse)
                    break


def _commonest(mark: Mark, entries: list[Entry]) -> list[Graded]:
    by_wording = split(entries, lambda entry: wording_of(entry.excerpt) if entry.passage else entry.wording)
    graded = [Graded(mark, wording, same) for wording, same in by_wording.items()]
    return sorted(graded, key=lambda one: -len(one.entries))[:MOST_COMPARED]


def _details(wording: str) -> tuple[list[str], int]:
    """Texts that differ in a number, a sign or a denial are rightly graded differently."""
    denials = sum(word in _NEGATIONS or word.endswith("n't") for word in _WORD.findall(wording))
    return _FIGURE_OR_SIGN.findall(wording), denials
