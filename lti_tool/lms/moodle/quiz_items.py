"""Recognising a quiz's questions through changes of wording and points, and whichever way they were read."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from hashlib import blake2s

from rapidfuzz.distance import OSA

from lti_tool.lms.sources import Item

#: A slip of the fingers adds, drops, changes or swaps a letter or two.
_MOST_EDITS = 2
_PUNCTUATION = ".,;:?"


def id_of(kind: object, points: float, prompt: str) -> str:
    """The id of a question that was not pulled before. `kind` is whatever else tells it from others."""
    return blake2s(f"{kind} {points} {prompt}".encode(), digest_size=8).hexdigest()


class QuizItems:
    """The questions met in one pull. Show it the attempts that were pulled before first."""

    def __init__(self) -> None:
        #: By id, as the newest attempt words it.
        self._items: dict[str, Item] = {}
        #: For the id that is derived from a question's text and points, the id that the question goes by.
        self._aliases: dict[str, str] = {}
        self._in_place: defaultdict[str, set[str]] = defaultdict(set)

    def __getitem__(self, item_id: str) -> Item:
        return self._items[item_id]

    def has_met(self, item_id: str) -> bool:
        return item_id in self._items

    def recognise(self, place: str, read: Item, pulled_as: str | None, taken: Collection[str]) -> Item:
        """`place` is what a question's versions share: its entry in the question bank or, if that is unknown, its slot.

        `pulled_as` is the id that this slot of this attempt had before, and `taken` those of its other slots.
        """
        item_id = pulled_as or self._aliases.get(read.id) or self._respelled(place, read) or read.id
        self._aliases.setdefault(read.id, item_id)
        if item_id in taken:
            # One attempt can have the same text twice, beside different pictures for instance.
            item_id = f"{read.id}-{place}"
        self._in_place[place].add(item_id)
        known = self._items.get(item_id)
        if known is None or mends(read.prompt, known.prompt):
            self._items[item_id] = replace(read, id=item_id)
        return self._items[item_id]

    def _respelled(self, place: str, read: Item) -> str | None:
        """Attempts keep the version that they were given, so a mended typo leaves two texts in a place."""
        for item_id in sorted(self._in_place[place]):
            other = self._items[item_id]
            if other.points == read.points and (mends(read.prompt, other.prompt) or mends(other.prompt, read.prompt)):
                return item_id
        return None


def mends(new: str, old: str) -> bool:
    """Whether `new` only puts right the spelling of `old`. "Austria" for "Australia" is another question."""
    if new == old:
        return False
    new_words = [word.rstrip(_PUNCTUATION) for word in new.split()]
    old_words = [word.rstrip(_PUNCTUATION) for word in old.split()]
    if len(new_words) != len(old_words):
        return False
    differing = [(right, wrong) for right, wrong in zip(new_words, old_words, strict=True) if right != wrong]
    if not differing:
        return len(new) > len(old)
    return all(_corrects(right, wrong) for right, wrong in differing)


def _corrects(right: str, wrong: str) -> bool:
    if not (right.isalpha() and wrong.isalpha()) or OSA.distance(right, wrong) > _MOST_EDITS:
        return False
    from simplemma import is_known  # Its dictionaries are large, and most pulls never come here.

    return is_known(right, ("en", "it")) and not is_known(wrong, ("en", "it"))
