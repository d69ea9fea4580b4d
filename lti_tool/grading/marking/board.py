"""A question's current answers, arranged as the teacher sees them: groups, subgroups, wordings, answers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, func, null, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.rubrics import Criterion
from lti_tool.db.suggestions import StoredGuide, Suggestion
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import standing, suggested
from lti_tool.grading.marking.search import Search
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError
from nlp.rubrics.types import Span

K = TypeVar("K")
#: The keys of the answers that the engine has yet to put in a group or to judge, of a search's, and of all.
UNPLACED = "new"
UNJUDGED = "unread"
FOUND = "found"
ALL = "all"
#: The key of the answers whose suggestion is unsure. Those that are sure of a mark have "m" and its id.
UNSURE = "unsure"
CHANGED = N_("These answers changed since you saw them: new ones came in, or someone graded them. Look again.")


class Entry(NamedTuple):
    """An answer, with its standing and its suggestion on one criterion."""

    id: int
    person_id: int
    text: str
    wording: str
    changed: bool
    late: bool
    attached: str | None
    #: Among whole answers or, for an item or levels, among the passages.
    cluster: int | None
    subcluster: int | None
    typicality: float | None

    mark_id: int | None
    scope: int | None
    #: Who graded it, if that was not the viewer.
    colleague_id: int | None

    #: These are described in `Suggestion`. `sure` is None until the engine has judged the answer.
    suggested_mark_id: int | None
    probability: float | None
    sure: bool | None
    reason: str | None
    rank: int | None
    nearest: str | None
    start: int | None
    end: int | None

    @property
    def passage(self) -> Span | None:
        return None if self.start is None or self.end is None else (self.start, self.end)

    @property
    def excerpt(self) -> str:
        """Its passage, or all its text if it has none."""
        return self.text[self.start : self.end]

    @property
    def certainty(self) -> float:
        """From 0 for a toss-up to 1."""
        return 0.0 if self.probability is None else abs(2 * self.probability - 1)

    @property
    def by_a_teacher(self) -> bool:
        """Whether it has a mark that is more than an accepted suggestion."""
        return (self.scope or 0) > Scope.SUGGESTIONS


#: A question's current answers on each of its criteria, in the rubric's order.
Sheet = dict[Criterion, list[Entry]]
_OF_THE_ANSWER = [
    getattr(Answer, name) for name in ("id", "person_id", "text", "wording", "changed", "late", "attached")
]
_SUGGESTED = [
    getattr(Suggestion, name)
    for name in ("mark_id", "probability", "sure", "reason", "rank", "nearest", "start", "end")
]


def entries(db: Session, viewer: Viewer, criterion: Criterion, *conditions: ColumnElement[bool]) -> list[Entry]:
    as_a_whole = (Answer.cluster, Answer.subcluster, Answer.typicality)
    place = as_a_whole if criterion.is_whole else (Suggestion.cluster, Suggestion.subcluster, null())
    decided = (Standing.mark_id, Standing.scope, func.nullif(Standing.grader_id, viewer.id))
    query = (
        select(*_OF_THE_ANSWER, *place, *decided, *_SUGGESTED)
        .outerjoin_from(Answer, Standing, standing.on(criterion))
        .outerjoin(Suggestion, suggested.on(criterion))
        .where(viewer.sees(Answer.person_id), *conditions)
    )
    return list(map(Entry._make, db.connection().execute(query.order_by(Answer.id)).all()))


def sheet(db: Session, question: Question, viewer: Viewer) -> Sheet:
    current = (Answer.question_id == question.id) & Answer.current
    return {criterion: entries(db, viewer, criterion, current) for criterion in question.criteria}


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
            return _from_yes_to_no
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


class Board:
    """What one member of staff may see of a question on one criterion, with the matches of her `search`."""

    def __init__(
        self, db: Session, question: Question, viewer: Viewer, search: str = "", criterion: Criterion | None = None
    ) -> None:
        self.criterion = criterion or question.criteria[0]
        current = (Answer.question_id == question.id) & Answer.current
        self.all = Group(ALL, None, entries(db, viewer, self.criterion, current))
        self._search = Search(search)
        self._limited = viewer.limited
        self._answer_key = question.key
        # The telling words are drawn from the whole class.
        withheld = {"words": ()} if viewer.limited else {}
        described = question.clusters if self.criterion.is_whole else _passage_clusters(db, self.criterion)
        self._about = {cluster["number"]: cluster | withheld for cluster in described}

    @cached_property
    def clusters(self) -> list[Group]:
        members = split(self.all.entries, attrgetter("cluster"))
        numbers = sorted(filter(None, members))
        if not self.criterion.is_whole:
            numbers.sort(key=lambda number: _from_yes_to_no(members[number]))
        groups = [Group(f"c{n}", Scope.CLUSTER, members[n], self._about.get(n, {})) for n in numbers]
        if None in members:
            groups.append(Group(UNPLACED, None, members[None]))
        return groups

    @cached_property
    def bands(self) -> list[Group]:
        """The answers that are sure of each mark, the highest first, with the unsure ones before the last."""
        members = split(self.all.entries, _band)
        groups = []
        for mark in reversed(self.criterion.ladder):
            key = f"m{mark.id}"
            groups.append(Group(key, Scope.SUGGESTIONS, members.get(key, []), {"mark_id": mark.id}))
        groups.insert(-1, Group(UNSURE, None, members.get(UNSURE, [])))
        groups.append(Group(UNJUDGED, None, members.get(UNJUDGED, [])))
        return [group for group in groups if group.entries]

    @cached_property
    def found(self) -> list[Group]:
        """One group, or none: the wordings that the search matches."""
        if not self._search:
            return []
        spellings = {(entry.text, entry.wording) for entry in self.all.entries}
        matching = {wording for text, wording in spellings if self._search.matches(text)}
        matches = [entry for entry in self.all.entries if entry.wording in matching]
        return [Group(FOUND, Scope.MATCHES, matches)] if matches else []

    def find(self, key: str) -> Group | None:
        top = key.partition("-")[0]
        if top in (UNSURE, UNJUDGED) or top.startswith("m"):
            return find(self.bands, key)
        if top == ALL:
            return find([self.all], key)
        return find(self.found if top == FOUND else self.clusters, key)

    def may_quote(self, text: str | None) -> bool:
        """The answer nearest to a suggestion may be by a student whom this viewer may not see."""
        return text in self._visible_texts if self._limited else bool(text)

    @cached_property
    def _visible_texts(self) -> set[str]:
        return {entry.text for entry in self.all.entries}.union(self._answer_key)

    def sealed(self, target: str) -> Group:
        key = target.partition(":")[0]
        # A wording is the same answers in whichever group the worker or a colleague has put it since.
        wording = key.partition("-w")[2]
        return sealed(self.find(key) or self.find(f"{ALL}-w{wording}"), target)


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


def split(entries: Iterable[Entry], key: Callable[[Entry], K]) -> dict[K, list[Entry]]:
    parts = defaultdict(list)
    for entry in entries:
        parts[key(entry)].append(entry)
    return parts


def _passage_clusters(db: Session, criterion: Criterion) -> list[dict[str, Any]]:
    return db.scalar(select(StoredGuide.clusters).filter_by(criterion_id=criterion.id)) or []


def _band(entry: Entry) -> str:
    if entry.sure is None:
        return UNJUDGED
    return f"m{entry.suggested_mark_id}" if entry.sure else UNSURE


def _from_yes_to_no(members: list[Entry]) -> tuple[float]:
    return (-fmean(entry.probability or 0.0 for entry in members),)


def _certainty(same: list[Entry]) -> tuple[float, int]:
    return same[0].certainty, len(same)


def _ordinariness(same: list[Entry]) -> tuple[bool, float, int]:
    # Late wordings lead: the teacher has read the others.
    return not same[0].late, same[0].typicality or 0.0, len(same)
