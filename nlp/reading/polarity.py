"""Which way a text points: what it denies, which end of a scale it names, and its numbers.

The entailment model sees contradictions between many answers that only differ. A contradiction is trusted when the
words themselves show one too.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

from nlp.reading.languages.rules import NEGATION, Rules

# Shorter stems make false pairs: "put" and "input".
MIN_STEM = 5
# Numbers this close, as a share of the larger, are one number rounded.
ROUNDING = 0.005
# A teacher might accept a number this close.
ESTIMATE = 0.05
# A unit with more letters is a word, and not a symbol with a prefix, like mmol.
LONGEST_SYMBOL = 4
# A topic is in dispute when more than this share of the texts takes each side.
MINORITY = 0.04

Topic = str | int
"""A term, or the number of a scale."""
# An opening "Yes," or "No because" counts as a scale, with a number that no language's list has.
REPLY = -1
# So does being the same or not, on whichever scale.
SAMENESS = -2


@dataclass(frozen=True)
class Stance:
    signs: Mapping[Topic, set[int]]
    """1 where the text affirms a term or names a scale's first end, -1 for the reverse, 0 for a scale's middle."""
    numbers: list[tuple[float, ...]]
    """Each number's readings: 5% is 5 or 0.05."""

    @classmethod
    def of(cls, spoken: str, rules: Rules, term_of: Mapping[str, str | None]) -> Self:
        signs: dict[Topic, set[int]] = defaultdict(set)
        numbers = []
        phrases = rules.phrases(spoken)
        opening = takewhile(lambda word: word not in rules.connectives, phrases[0] if phrases else [])
        if reply := rules.replies.get(" ".join(opening)):
            signs[REPLY].add(reply)
        for phrase in phrases:
            sign = 1
            degree = 1
            for word, following in zip(phrase, [*phrase[1:], ""], strict=True):
                term = term_of.get(word)
                if word in rules.connectives:
                    sign = 1
                elif term == NEGATION:
                    sign = -1
                elif term and (readings := _readings(term)):
                    numbers.append(readings)
                elif word in rules.degrees and _place(following, term_of.get(following), rules):
                    degree = rules.degrees[word]
                elif term:
                    for topic, side in _sides(word, term, sign * degree, rules):
                        signs[topic].add(side)
                    degree = 1
            # The unit of "5000 m" or "120 s" would be dropped as a stop word.
            last = phrase[-1]
            follows_number = len(phrase) > 1 and len(last) == 1 and _readings(phrase[-2])
            if follows_number and last in rules.stop_words:
                signs[last].add(sign)
        return cls(dict(signs), numbers)

    def on(self, topic: Topic, rules: Rules) -> set[int]:
        """Return the text's signs on a topic, counting "independent" against "dependent"."""
        opposed = (self.signs.get(other, ()) for other in opposites(topic, rules))
        return self.signs.get(topic, set()) | {-sign for signs in opposed for sign in signs}


@dataclass(frozen=True)
class Comparison:
    opposes: bool
    """The answer takes another side than the key on something."""
    reverses: bool
    """It does so on a scale or with a prefix, which the entailment model can miss, and not just with a "not".

    Naming one end of a scale where the key names both opposes it, but may be no more than half of it.
    """
    agrees: bool
    """It takes the key's side on a denial, a scale or a number, and opposes nothing."""
    wavers: bool
    """It takes both sides where the key takes one."""
    changes_number: bool
    misses_number: bool
    """It gives one number, in the key's unit, that is nowhere near the key's."""


def compare(answer: Stance, key: Stance, rules: Rules) -> Comparison:
    opposes = reverses = agrees = wavers = False
    for topic in key.signs:
        own = answer.on(topic, rules)
        expected = key.on(topic, rules)
        if own:
            by_antonym = isinstance(topic, int) or topic not in answer.signs
            differs = not expected <= own and (len(expected) == 1 or isinstance(topic, int))
            opposes |= differs
            reverses |= differs and by_antonym and not own < expected
            agrees |= own == expected and (by_antonym or own == {-1})
            wavers |= own > expected
    missing = [number for number in key.numbers if not _among(number, answer.numbers)]
    changes_number = bool(missing) and not all(_among(number, key.numbers) for number in answer.numbers)
    agrees |= bool(key.numbers) and not missing
    agrees &= not (opposes or changes_number)
    misses_number = changes_number and _misses_number(answer, key)
    return Comparison(opposes, reverses, agrees, wavers, changes_number, misses_number)


def disputes(stances: Sequence[Stance], rules: Rules, limit: int) -> list[list[float]]:
    """Return every text's side, from -1 to 1, on each of the topics that divide the texts most."""
    taken = Counter((topic, sign) for stance in stances for topic, signs in stance.signs.items() for sign in signs)
    minority = {}
    for topic in {topic for topic, _ in taken}:
        present = [other for other in opposites(topic, rules) if (other, 1) in taken or (other, -1) in taken]
        if all(str(topic) < other for other in present):  # One of a pair stands for both.
            sides = (taken[topic, sign] + sum(taken[other, -sign] for other in present) for sign in (1, -1))
            minority[topic] = min(sides)
    disputed = [topic for topic, size in minority.items() if size > MINORITY * len(stances)]
    disputed = sorted(disputed, key=lambda topic: (-minority[topic], str(topic)))[:limit]
    return [[sum(stance.on(topic, rules)) for stance in stances] for topic in disputed]


def _sides(word: str, term: str, sign: int, rules: Rules) -> list[tuple[Topic, int]]:
    """Return the topics that a word takes a side on. `sign` is -1 where it is denied."""
    if term in rules.unlike:
        return [(SAMENESS, -sign)]
    place = _place(word, term, rules)
    if not place:
        return [(term, sign)]
    scale, end = place
    if end:
        return [(scale, sign * end)]
    # "Not the same" leaves both ends open.
    return [(SAMENESS, sign), (scale, 0)] if sign > 0 else [(SAMENESS, sign)]


def _place(word: str, term: str | None, rules: Rules) -> tuple[int, int] | None:
    return rules.places.get(word) or rules.places.get(term or word)


def _misses_number(answer: Stance, key: Stance) -> bool:
    if len(answer.numbers) != 1 or len(key.numbers) != 1:
        return False
    own = answer.numbers[0][0]
    expected = key.numbers[0][0]
    # Any word that is not the key's, or short for one, could be another unit: 480 seconds are 8 minutes.
    same_unit = all(any(_stands_for(str(topic), str(other)) for other in key.signs) for topic in answer.signs)
    return same_unit and abs(own - expected) > ESTIMATE * abs(expected)


def _stands_for(short: str, unit: str) -> bool:
    """The m of "metres" is that unit, but the m of "mm" is another."""
    return short == unit or (unit.startswith(short) and len(unit) > LONGEST_SYMBOL)


def opposites(topic: Topic, rules: Rules) -> Iterator[str]:
    """Yield what the term would be with a negating prefix added or dropped, or with the opposite prefix."""
    if not isinstance(topic, str):
        return
    negating = [(prefix, "") for prefix in rules.negating_prefixes]
    for one, other in (*rules.opposed_prefixes, *negating):
        for old, new in ((one, other), (other, one)):
            if topic.startswith(old) and len(topic) - len(old) >= MIN_STEM:
                yield new + topic.removeprefix(old)


def _readings(term: str) -> tuple[float, ...]:
    figure = term.removesuffix("%").replace(",", ".")
    digits = figure.removeprefix("-").replace(".", "", 1)
    if not digits.isdecimal():
        return ()
    value = float(figure)
    return (value, value / 100) if term.endswith("%") else (value,)


def _among(number: tuple[float, ...], others: list[tuple[float, ...]]) -> bool:
    return any(_same(one, other) for one in number for readings in others for other in readings)


def _same(one: float, other: float) -> bool:
    if one.is_integer() and other.is_integer():  # 1787 is not 1789.
        return one == other
    return abs(one - other) <= ROUNDING * max(abs(one), abs(other))
