"""The grading page's list of groups: which is open, which row is chosen, and where "Next ungraded" leads."""

from typing import Any

from lti_tool.db.decisions import Scope
from lti_tool.grading.marking.board import Board
from lti_tool.grading.marking.groups import FOUND, Group, find, holding
from lti_tool.grading.marking.undo_history import Step

#: The rows that a group shows at first, shared among its subgroups.
ROWS = 150

Place = dict[str, Any]


def listing(shown: Board, groups: list[Group], here: Place, step: Step | None) -> dict[str, Any]:
    """The list of groups, with one open. Fills in `here`, so that the page's links and forms come back to it."""
    # After an undo or a redo the page goes to where that happened.
    row = holding(groups, step.first_answer_id, step.scope) if step and step.first_answer_id else None
    if row and "group" not in here:
        here.update({name: value for name, value in _place_of(row).items() if value})
    opened = _opened(groups, here)
    if opened is None:
        return {"view": "listing", "groups": groups}
    here["group"] = opened.key
    return {
        "view": "listing",
        "groups": groups,
        "opened": opened,
        "selected": _selected(shown, opened, here.get("at", "")),
        "following": _following(groups, opened),
        "rows": ROWS,
    }


def next_ungraded(groups: list[Group], here: Place) -> Place:
    """The place after the chosen row, whether or not the page has that far on show."""
    opened = _opened(groups, here)
    if opened is None:
        return {}
    at = here.get("at", "")
    if row := _ungraded_after(opened, at):
        return _revealing(row, opened)
    following = _following(groups, opened)
    if following is None:
        row = _first_ungraded(opened.wordings)
        return _revealing(row, opened) if row else _place_of(opened) | {"at": at}
    # Going wording by wording must not land on a whole group, where the next digit would do far more.
    from_a_wording = any(wording.holds(at) for wording in opened.wordings)
    if from_a_wording and (following.scope == Scope.SUGGESTIONS or not opened.own_mark):
        return _revealing(_first_ungraded(following.wordings) or following, following)
    return _place_of(following) | {"at": None}


def companion(shown: Board, moving: Group) -> int:
    """The id of an answer whose group she sees after a move: one that stays behind or, if none does, one that goes."""
    moving_ids = {entry.id for entry in moving.entries}
    source = shown.find(moving.key.partition("-")[0])
    source_ids = {entry.id for entry in source.entries} if source else set()
    return min(source_ids - moving_ids or moving_ids)


def _opened(groups: list[Group], here: Place) -> Group | None:
    wanted = here.get("group", FOUND if here.get("q") else None)
    if named := next((group for group in groups if group.key == wanted), None):
        return named
    if wanted == FOUND or not groups:
        return None
    return _first_ungraded(groups) or groups[0]


def _following(groups: list[Group], opened: Group) -> Group | None:
    position = [group.key for group in groups].index(opened.key)
    return _first_ungraded(groups[position + 1 :] + groups[:position])


def _first_ungraded(groups: list[Group]) -> Group | None:
    return next((group for group in groups if group.marks[None]), None)


def _ungraded_after(opened: Group, at: str) -> Group | None:
    """Below the row `at`, and not a part of it."""
    rows = []
    for wording in opened.wordings:
        is_unfolded = wording.holds(at) and wording.key != at
        rows.extend(wording.parts if is_unfolded else [wording])
    chosen = [position for position, row in enumerate(rows) if f"{row.key}-".startswith(f"{at}-")]
    return _first_ungraded(rows[chosen[-1] + 1 :]) if chosen else None


def _place_of(row: Group) -> Place:
    parent = row.key.rpartition("-")[0]
    return {
        "group": row.key.partition("-")[0],
        "at": row.key,
        "more": parent if row.scope == Scope.ANSWER else None,
        "upto": None,
    }


def _revealing(row: Group, group: Group) -> Place:
    """The row's place, with its list unfolded well past it."""
    parent = find([group], row.key.rpartition("-")[0])
    if parent is None:
        return _place_of(row)
    position = [part.key for part in parent.parts].index(row.key)
    return _place_of(row) | {"more": parent.key, "upto": position + ROWS}


def _selected(shown: Board, opened: Group, at: str) -> str:
    """The row asked for. Else the group, unless its answers are unlike or only stragglers are left in it."""
    if opened.holds(at) and (row := shown.find(at)) and row.scope:
        return at
    # A row that has gone, as after a move, must not leave the whole group chosen in its place.
    row_is_gone = opened.holds(at)
    only_stragglers = 0 < opened.marks[None] <= len(opened.entries) / 2
    if opened.scope and not (opened.about.get("misfits") or only_stragglers or row_is_gone):
        return opened.key
    wordings = opened.wordings
    return (_first_ungraded(wordings) or wordings[0]).key
