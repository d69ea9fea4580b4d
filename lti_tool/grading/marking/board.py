"""A question's current answers, arranged as the teacher sees them: groups, subgroups, wordings, answers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.rubrics import Criterion
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import standing
from lti_tool.grading.marking.search import Search
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError

K = TypeVar("K")
#: The keys of the answers that the engine has yet to put in a group or to judge, of a search's, and of all.
UNPLACED = "new"
UNJUDGED = "unread"
FOUND = "found"
ALL = "all"
#: The keys of the answers with each suggestion, in the page's order.
BANDS = ("pass", "unsure", "fail")


class Entry(NamedTuple):
    """The columns of `Answer` that the board needs, and its standing on one criterion."""

    id: int
    person_id: int
    text: str
    wording: str
    changed: bool
    late: bool
    cluster: int | None
    subcluster: int | None
    p_pass: float | None
    suggestion: str | None
    typicality: float | None
    nearest: str | None
    attached: str | None
    mark_id: int | None
    scope: int | None
    #: Who graded it, if that was not the viewer.
    colleague_id: int | None


def entries(db: Session, viewer: Viewer, criterion: Criterion, *conditions: ColumnElement[bool]) -> list[Entry]:
    columns = [getattr(Answer, name) for name in Entry._fields[:-3]]
    colleague_id = func.nullif(Standing.grader_id, viewer.id)
    query = select(*columns, Standing.mark_id, Standing.scope, colleague_id).outerjoin(Standing, standing.on(criterion))
    query = query.where(viewer.sees(Answer.person_id), *conditions).order_by(Answer.id)
    return list(map(Entry._make, db.connection().execute(query).all()))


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
        if chosen and chosen in map(attrgetter("text"), self.entries):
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
        """A cluster's subclusters, a wording's answers, and any other group's wordings with the odd ones first."""
        if self.scope == Scope.ANSWER:
            return []
        if self.scope == Scope.WORDING:
            return [Group(f"{self.key}-a{entry.id}", Scope.ANSWER, [entry]) for entry in self.entries]
        if self.scope == Scope.CLUSTER:
            subclusters = split(self.entries, lambda entry: entry.subcluster or 0)
            return [Group(f"{self.key}-s{n}", Scope.SUBCLUSTER, subclusters[n]) for n in sorted(subclusters)]
        order = _certainty if self.key in BANDS else _ordinariness
        by_wording = split(self.entries, attrgetter("wording"))
        return [self._wording(same) for same in sorted(by_wording.values(), key=order)]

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
        self._about = {cluster["number"]: cluster | withheld for cluster in question.clusters}

    @cached_property
    def clusters(self) -> list[Group]:
        members = split(self.all.entries, attrgetter("cluster"))
        numbers = sorted(filter(None, members))
        groups = [Group(f"c{n}", Scope.CLUSTER, members[n], self._about.get(n, {})) for n in numbers]
        if None in members:
            groups.append(Group(UNPLACED, None, members[None]))
        return groups

    @cached_property
    def bands(self) -> list[Group]:
        members = split(self.all.entries, attrgetter("suggestion"))
        groups = []
        for band in BANDS:
            if band in members:
                scope = None if band == "unsure" else Scope.SUGGESTIONS
                groups.append(Group(band, scope, members[band]))
        if None in members:
            groups.append(Group(UNJUDGED, None, members[None]))
        return groups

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
        if top in (*BANDS, UNJUDGED):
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
        raise UserError(
            N_("These answers changed since you saw them: new ones came in, or someone graded them. Look again.")
        )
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


def _certainty(same: list[Entry]) -> tuple[float, int]:
    p_pass = same[0].p_pass
    from_a_toss_up = 0.0 if p_pass is None else abs(p_pass - 0.5)
    return from_a_toss_up, len(same)


def _ordinariness(same: list[Entry]) -> tuple[bool, float, int]:
    # Late wordings lead: the teacher has read the others.
    return not same[0].late, same[0].typicality or 0.0, len(same)
