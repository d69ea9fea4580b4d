"""Sorting the answers that got one mark by what they say."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from lti_tool.db.activities import Question
from lti_tool.grading.marking.engine_settings import question_of
from lti_tool.grading.marking.entries import Entry, split
from nlp.reading.languages import RULES
from nlp.reading.wording import wording_of

MOST_EXAMPLES = 3
#: Without groups, two wordings say the same if they share this much of their telling words.
SHARED = 0.5
#: Words are compared by their first letters, which a plural or a late slip leaves alone.
STEM = 5
#: Only the commonest wordings can stand for an idea, which bounds the time.
MOST_LEADERS = 100


class Idea(NamedTuple):
    students: int
    #: Its commonest texts, and how many wrote each.
    examples: list[tuple[str, int]]


class Sorter:
    def __init__(self, question: Question) -> None:
        self._rules = RULES[question_of(question).language]
        self._coherent = {cluster["number"] for cluster in question.clusters if not cluster["misfits"]}
        self._of_the_prompt = self._stems(wording_of(question.prompt))

    def gives_up(self, wording: str) -> bool:
        """Whether it is blank, or says only "I don't know"."""
        return not wording or re.fullmatch(self._rules.giving_up, " ".join(self._words(wording))) is not None

    def ideas(self, entries: Sequence[Entry]) -> list[Idea]:
        """The commonest first. Those in one of the engine's groups are one idea, and the others go by their words."""
        members: defaultdict[int | str | None, list[Entry]] = defaultdict(list)
        leaders: dict[str, set[str]] = {}
        for same in _commonest_first(entries):
            first = same[0]
            in_common = first.cluster if first.cluster in self._coherent else self._leader(first.wording, leaders)
            members[in_common] += same
        found = [Idea(len(alike), _examples(alike)) for alike in members.values()]
        return sorted(found, key=lambda idea: -idea.students)

    def _leader(self, wording: str, leaders: dict[str, set[str]]) -> str:
        """The commonest wording so far that it resembles. If there is none, it joins `leaders`."""
        telling = self._stems(wording) - self._of_the_prompt
        for leader, theirs in leaders.items():
            if telling and len(telling & theirs) >= SHARED * len(telling | theirs):
                return leader
        if len(leaders) < MOST_LEADERS:
            leaders[wording] = telling
        return wording

    def _stems(self, wording: str) -> set[str]:
        return {word[:STEM] for word in self._words(wording) if word not in self._rules.stop_words}

    def _words(self, wording: str) -> list[str]:
        return self._rules.words(self._rules.spoken(wording))


def _commonest_first(entries: Sequence[Entry]) -> list[list[Entry]]:
    return sorted(split(entries, attrgetter("wording")).values(), key=len, reverse=True)


def _examples(entries: Sequence[Entry]) -> list[tuple[str, int]]:
    """Each wording in its commonest spelling."""
    examples = []
    for same in _commonest_first(entries)[:MOST_EXAMPLES]:
        ((spelling, _),) = Counter(entry.text for entry in same).most_common(1)
        examples.append((spelling, len(same)))
    return examples
