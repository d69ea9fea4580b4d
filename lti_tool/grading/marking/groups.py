"""Answers that one decision can cover, their parts, and the seals that keep a decision to what was seen."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from statistics import fmean
from typing import Any

from lti_tool.db.decisions import Scope
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking.entries import Entry, split
from lti_tool.messages import N_, UserError

#: The keys of the answers that the engine has yet to put in a group or to judge, of a search's, and of all.
UNPLACED = "new"
UNJUDGED = "unread"
FOUND = "found"
ALL = "all"
#: The key of the answers whose suggestion is unsure. Those that are sure of a mark have "m" and its id.
UNSURE = "unsure"
CHANGED = N_("These answers changed since you saw them: new ones came in, or someone graded them. Look again.")


@dataclass
class Group:
    """Answers that one decision can cover."""

    #: Names it in forms and addresses. A group's key starts with its parent's.
    key: str
    #: None for a heap of unlike answers, which takes no mark as a whole.
    scope: Scope | None
    entries: list[Entry]
    #: The engine's description of a cluster, or the `mark_id` that a band's suggestions are sure of.
    about: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def marks(self) -> Counter[int | None]:
        """How many answers have each mark id; None counts the ungraded."""
        return Counter(map(attrgetter("mark_id"), self.entries))

    @property
    def members(self) -> str:
        return fingerprint([entry.id for entry in self.entries])

    @property
    def seal(self) -> str:
        """Makes a decision cover just what the teacher saw: it changes with the members and with colleagues' marks.

        Her own are left out: she may press the next mark before the last is saved.
        """
        return fingerprint([(entry.id, entry.mark_id) if entry.colleague_id else entry.id for entry in self.entries])

    @property
    def target(self) -> str:
        return f"{self.key}:{self.seal}"

    @cached_property
    def spellings(self) -> list[tuple[str, int]]:
        return Counter(map(attrgetter("text"), self.entries)).most_common()

    @property
    def text(self) -> str:
        """The engine's choice, unless that answer has left the group or is not the viewer's to see."""
        chosen = self.about.get("representative")
        if chosen and chosen in map(attrgetter("excerpt"), self.entries):
            return str(chosen)
        commonest, _ = self.spellings[0]
        return commonest

    @property
    def colleagues(self) -> set[int]:
        return set(filter(None, map(attrgetter("colleague_id"), self.entries)))

    @property
    def colleagues_verdict(self) -> int | None:
        """The one mark that colleagues gave here, if they agree. Nobody has judged an accepted suggestion."""
        judged = {entry.mark_id for entry in self.entries if entry.colleague_id and entry.scope != Scope.SUGGESTIONS}
        return judged.pop() if len(judged) == 1 else None

    def graders(self, mark_id: int) -> Counter[int]:
        """How many answers each colleague gave this mark, by her id."""
        return Counter(entry.colleague_id for entry in self.entries if entry.colleague_id and entry.mark_id == mark_id)

    @cached_property
    def own_mark(self) -> int | None:
        """The mark given to it as a whole. An answer that was moved here may have brought another."""
        given = Counter(entry.mark_id for entry in self.entries if entry.scope == self.scope)
        return given.most_common(1)[0][0] if given else None

    def inherits(self, *parents: "Group") -> bool:
        """Whether all its answers have the mark of one of these groups, and have it from there."""
        given = {(entry.scope, entry.mark_id) for entry in self.entries}
        return any(parent.own_mark and given == {(parent.scope, parent.own_mark)} for parent in parents)

    @cached_property
    def flags(self) -> Counter[str]:
        """The ungraded answers that were rewritten after grading, and those that came in after it began."""
        return Counter(
            "changed" if entry.changed else "late"
            for entry in self.entries
            if entry.mark_id is None and (entry.changed or entry.late)
        )

    @cached_property
    def parts(self) -> list["Group"]:
        """A cluster's subclusters, a wording's answers, and any other group's wordings."""
        if self.scope == Scope.ANSWER:
            return []
        if self.scope == Scope.WORDING:
            return [Group(f"{self.key}-a{entry.id}", Scope.ANSWER, [entry]) for entry in self.entries]
        if self.scope == Scope.CLUSTER:
            subclusters = split(self.entries, lambda entry: entry.subcluster or 0)
            return [Group(f"{self.key}-s{n}", Scope.SUBCLUSTER, subclusters[n]) for n in sorted(subclusters)]
        by_wording = split(self.entries, attrgetter("wording"))
        return [self._wording(same) for same in sorted(by_wording.values(), key=self._order())]

    def _order(self) -> Callable[[list[Entry]], tuple[float, ...]]:
        if any(entry.passage for entry in self.entries):
            return from_yes_to_no
        return _certainty if self.key == UNSURE or self.scope == Scope.SUGGESTIONS else _ordinariness

    @property
    def wordings(self) -> list["Group"]:
        """Those of a cluster or any other listed group, in the page's order."""
        parents = self.parts if self.scope == Scope.CLUSTER else [self]
        return [wording for parent in parents for wording in parent.parts]

    def holds(self, key: str) -> bool:
        """Whether that is its own key, or the key of a part of it."""
        return f"{key}-".startswith(f"{self.key}-")

    def wording(self, wording: str) -> "Group":
        return self._wording([entry for entry in self.entries if entry.wording == wording])

    def _wording(self, same: list[Entry]) -> "Group":
        return Group(f"{self.key}-w{same[0].id}", Scope.WORDING, same)


def sealed(group: Group | None, target: str) -> Group:
    """The group, if it still holds what the page showed as `target`."""
    if group is None or group.seal != target.partition(":")[2]:
        raise UserError(CHANGED)
    return group


def find(groups: Sequence[Group], key: str) -> Group | None:
    found = next((group for group in groups if group.holds(key)), None)
    return found if found is None or found.key == key else find(found.parts, key)


def holding(groups: Sequence[Group], answer_id: int, scope: int) -> Group | None:
    """The widest group or part that holds the answer and is no wider than `scope`."""
    found = next((group for group in groups if answer_id in map(attrgetter("id"), group.entries)), None)
    return found if found is None or (found.scope or 0) >= scope else holding(found.parts, answer_id, scope)


def from_yes_to_no(members: list[Entry]) -> tuple[float]:
    return (-fmean(entry.probability or 0.0 for entry in members),)


def _certainty(same: list[Entry]) -> tuple[float, int]:
    return same[0].certainty, len(same)


def _ordinariness(same: list[Entry]) -> tuple[bool, float, int]:
    # Late wordings lead: the teacher has read the others.
    return not same[0].late, same[0].typicality or 0.0, len(same)
