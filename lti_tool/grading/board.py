"""A question's current answers, arranged as the teacher sees them: groups, subgroups, wordings, answers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2s
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope
from lti_tool.grading.preferences import options_of

K = TypeVar("K")
#: The group of answers that the engine has not placed, yet or at all.
UNPLACED = "new"
BANDS = ("pass", "unsure", "fail")


class Entry(NamedTuple):
    """The columns of `Answer` that the board needs."""

    id: int
    person_id: int
    text: str
    wording: str
    changed: bool
    mark_id: int | None
    scope: int | None
    cluster: int | None
    subcluster: int | None
    p_pass: float | None
    suggestion: str | None
    typicality: float | None


@dataclass
class Group:
    """Answers that one decision can cover."""

    #: Names it in forms and addresses. A group's key starts with its parent's.
    key: str
    #: None for a heap of unlike answers, which takes no mark as a whole.
    scope: Scope | None
    entries: list[Entry]
    #: The engine's description of a cluster.
    about: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def marks(self) -> Counter[int | None]:
        """How many answers have each mark id; None counts the ungraded."""
        return Counter(entry.mark_id for entry in self.entries)

    @property
    def seal(self) -> str:
        """Changes with the members and their marks, so that a decision covers just what the teacher saw."""
        return blake2s(repr([(entry.id, entry.mark_id) for entry in self.entries]).encode(), digest_size=8).hexdigest()

    @property
    def spellings(self) -> list[tuple[str, int]]:
        return Counter(entry.text for entry in self.entries).most_common()

    @property
    def text(self) -> str:
        return self.about.get("representative") or self.spellings[0][0]

    @property
    def changed(self) -> int:
        """Answers rewritten after they were graded, and not graded since."""
        return sum(entry.changed and entry.mark_id is None for entry in self.entries)

    @cached_property
    def parts(self) -> list["Group"]:
        """A cluster's subclusters, a wording's answers, and any other group's wordings with the odd ones first."""
        if self.scope == Scope.ANSWER:
            return []
        if self.scope == Scope.WORDING:
            return [Group(f"{self.key}-a{entry.id}", Scope.ANSWER, [entry]) for entry in self.entries]
        if self.scope == Scope.CLUSTER:
            subclusters = _split(self.entries, lambda entry: entry.subcluster or 0)
            return [Group(f"{self.key}-s{n}", Scope.SUBCLUSTER, subclusters[n]) for n in sorted(subclusters)]
        wordings = sorted(_split(self.entries, lambda entry: entry.wording).values(), key=_ordinariness)
        return [Group(f"{self.key}-w{entries[0].id}", Scope.WORDING, entries) for entries in wordings]


class Board:
    def __init__(self, db: Session, question: Question) -> None:
        query = select(*(getattr(Answer, name) for name in Entry._fields))
        rows = db.connection().execute(query.filter_by(question_id=question.id, current=True).order_by(Answer.id))
        self.all = Group("", None, list(map(Entry._make, rows)))
        arrange = _clusters if options_of(question).pipeline == "groups" else _bands
        self.groups = list(arrange(question, self.all.entries))

    def find(self, key: str) -> Group | None:
        groups, found = self.groups, None
        while found is None or found.key != key:
            found = next((group for group in groups if f"{key}-".startswith(f"{group.key}-")), None)
            if found is None:
                return None
            groups = found.parts
        return found


def _split(entries: Sequence[Entry], key: Callable[[Entry], K]) -> dict[K, list[Entry]]:
    split = defaultdict(list)
    for entry in entries:
        split[key(entry)].append(entry)
    return split


def _ordinariness(entries: list[Entry]) -> tuple[float, int]:
    first = entries[0]
    if first.cluster is None and first.p_pass is not None:
        return abs(first.p_pass - 0.5), len(entries)
    return first.typicality or 0.0, len(entries)


def _clusters(question: Question, entries: list[Entry]) -> Iterator[Group]:
    clusters = _split(entries, lambda entry: entry.cluster)
    about = {cluster["number"]: cluster for cluster in question.clusters}
    for number in sorted(filter(None, clusters)):
        yield Group(f"c{number}", Scope.CLUSTER, clusters[number], about.get(number, {}))
    if None in clusters:
        yield Group(UNPLACED, None, clusters[None])


def _bands(question: Question, entries: list[Entry]) -> Iterator[Group]:
    bands = _split(entries, lambda entry: entry.suggestion)
    for band in BANDS:
        if band in bands:
            yield Group(band, None if band == "unsure" else Scope.SUGGESTIONS, bands[band])
    if None in bands:
        yield Group(UNPLACED, None, bands[None])
