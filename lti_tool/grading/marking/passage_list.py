"""One criterion for the whole class: its passages, grouped, from surely yes to surely no."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import attrgetter

from lti_tool.db.decisions import Scope
from lti_tool.grading.marking.board import Board
from lti_tool.grading.marking.entries import split
from lti_tool.grading.marking.groups import UNSURE, Group, sealed


@dataclass(frozen=True)
class Bunch:
    """Rows whose passages say the same. Without a scope, `group` is of those that are like no others."""

    group: Group
    rows: list[Group]


@dataclass(frozen=True)
class Band:
    """The answers with one suggestion, or the matches of a search."""

    group: Group
    bunches: list[Bunch]

    @property
    def rows(self) -> list[Group]:
        return [row for bunch in self.bunches for row in bunch.rows]


class PassageList:
    def __init__(self, shown: Board, *, searching: bool) -> None:
        self._board = shown
        self.bands = [self._band(group) for group in (shown.found if searching else shown.bands)]

    def sealed(self, target: str) -> Group:
        """The row, bunch or band, if it still holds what the page showed. A row may have changed bands since."""
        key = target.partition(":")[0]
        found = self.find(key)
        return sealed(found, target) if found else _row(self._board.sealed(target))

    def find(self, key: str) -> Group | None:
        return next((group for group in self._groups() if group.key == key), None)

    def holding(self, answer_id: int) -> Group | None:
        rows = (row for band in self.bands for row in band.rows)
        return next((row for row in rows if answer_id in map(attrgetter("id"), row.entries)), None)

    def first_to_decide(self) -> Group | None:
        """The doubtful come first."""
        bands = sorted(self.bands, key=lambda band: band.group.key != UNSURE)
        rows = [row for band in bands for row in band.rows]
        return next((row for row in rows if row.marks[None]), rows[0] if rows else None)

    def _groups(self) -> Iterator[Group]:
        for band in self.bands:
            yield band.group
            for bunch in band.bunches:
                yield bunch.group
                yield from bunch.rows

    def _band(self, group: Group) -> Band:
        members = split(group.entries, attrgetter("cluster"))
        alike = []
        odd = []
        for cluster in self._board.clusters:
            number = cluster.entries[0].cluster
            entries = members.get(number, [])
            is_a_bunch = number and not cluster.about.get("misfits") and len({own.wording for own in entries}) > 1
            if is_a_bunch:
                alike.append(Group(f"{group.key}-s{number}", Scope.SUBCLUSTER, entries, cluster.about))
            else:
                odd += entries
        if odd:
            alike.append(Group(f"{group.key}-s0", None, sorted(odd, key=attrgetter("id"))))
        return Band(group, [Bunch(bunch, [_row(wording) for wording in bunch.parts]) for bunch in alike])


def _row(wording: Group) -> Group:
    """A wording that only one student wrote is her answer, so a mark there also replaces one for her alone."""
    is_singled_out = [entry.scope for entry in wording.entries] == [Scope.ANSWER]
    return replace(wording, scope=Scope.ANSWER) if is_singled_out else wording
