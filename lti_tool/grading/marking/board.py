"""A question's current answers, arranged as the teacher sees them: groups, subgroups, wordings, answers."""

from functools import cached_property
from operator import attrgetter
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope
from lti_tool.db.rubrics import Criterion
from lti_tool.db.suggestions import StoredGuide
from lti_tool.grading.marking.entries import Entry, read_entries, split
from lti_tool.grading.marking.groups import ALL, FOUND, UNJUDGED, UNPLACED, UNSURE, Group, find, from_yes_to_no, sealed
from lti_tool.grading.marking.search import Search
from lti_tool.grading.people.visibility import Viewer


class Board:
    """What one member of staff may see of a question on one criterion, with the matches of her `search`."""

    def __init__(
        self, db: Session, question: Question, viewer: Viewer, search: str = "", criterion: Criterion | None = None
    ) -> None:
        self.criterion = criterion or question.criteria[0]
        current = (Answer.question_id == question.id) & Answer.current
        self.all = Group(ALL, None, read_entries(db, viewer, self.criterion, current))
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
            numbers.sort(key=lambda number: from_yes_to_no(members[number]))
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


def _passage_clusters(db: Session, criterion: Criterion) -> list[dict[str, Any]]:
    return db.scalar(select(StoredGuide.clusters).filter_by(criterion_id=criterion.id)) or []


def _band(entry: Entry) -> str:
    if entry.sure is None:
        return UNJUDGED
    return f"m{entry.suggested_mark_id}" if entry.sure else UNSURE
