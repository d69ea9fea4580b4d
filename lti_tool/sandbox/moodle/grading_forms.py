"""Moodle's rubrics, marking guides and scales, after `lib/classes/grading_external.php` and `grade/grading/form/`."""

import math
import re
from typing import Any

from lti_tool.sandbox.coursework import Attempt, Coursework, Filled, Form
from lti_tool.sandbox.moodle.calls import Call, find
from lti_tool.sandbox.site import Site

_FILLING = re.compile(r"(advancedgradingdata\[\w+\]\[criteria\]\[\d+\]\[fillings\]\[0\])\[criterionid\]")


class GradingForms:
    """A form, and a scale, has the id of its assignment."""

    def __init__(self, lms: Site) -> None:
        self._lms = lms

    def definitions(self, call: Call) -> dict[str, Any]:
        _, assignment = find(self._lms, call["cmids[0]"])
        definitions = [_definition(assignment.id, assignment.form, call)] if assignment.form else []
        return {"areas": [{"cmid": assignment.id, "definitions": definitions}], "warnings": []}

    def instances(self, call: Call) -> dict[str, Any]:
        _, assignment = find(self._lms, call["definitionid"])
        method = assignment.form.method if assignment.form else ""
        since = int(call.get("since", 0))
        attempts = (attempt for work in assignment.work.values() for attempt in work.attempts)
        recent = [attempt for attempt in attempts if attempt.filled and (attempt.graded_at or 0) >= since]
        return {"instances": [_instance(method, attempt, call) for attempt in recent], "warnings": []}

    def scale(self, call: Call) -> list[dict[str, Any]]:
        _, assignment = find(self._lms, call["scaleid"])
        return [{"id": number, "name": name} for number, name in enumerate(assignment.steps, 1)]


def filled_in(call: Call) -> dict[int, Filled]:
    filled = {}
    for name in call:
        if entry := _FILLING.fullmatch(name):
            level = call.get(f"{entry[1]}[levelid]")
            score = call.get(f"{entry[1]}[score]")
            remark = call.get(f"{entry[1]}[remark]", "")
            filled[int(call[name])] = Filled(int(level) if level else None, float(score) if score else None, remark)
    return filled


def grade_for(assignment: Coursework, form: Form, filled: dict[int, Filled]) -> float | None:
    """Moodle checks nothing: a row that is left out, or a level that is gone, earns 0."""
    if not filled:
        return None
    worth = {level.id: level.points for row in form.rows for level in row.levels}
    earned = sum(one.points or worth.get(one.level_id or 0, 0) for one in filled.values())
    lowest = sum(min((level.points for level in row.levels), default=0) for row in form.rows)
    highest = sum(max((level.points for level in row.levels), default=row.points) for row in form.rows)
    least, most = (1, len(assignment.steps)) if assignment.scale else (0, assignment.column.maximum)
    if form.method == "rubric" and form.counts_from_zero:
        grade = max(least, earned / highest * most)
    else:
        grade = least + (earned - lowest) / (highest - lowest) * (most - least)
    return math.floor(grade + 0.5) if assignment.scale else round(grade, 5)


def _definition(form_id: int, form: Form, call: Call) -> dict[str, Any]:
    criteria = []
    for position, row in enumerate(form.rows):
        criterion: dict[str, Any] = {"id": row.id, "sortorder": position}
        if form.method == "guide":
            criterion |= {"shortname": row.title, "descriptionmarkers": row.advice, "maxscore": row.points}
        else:
            levels = [{"id": one.id, "score": one.points, "definition": _text(one.name, call)} for one in row.levels]
            criterion |= {"description": _text(row.title, call), "levels": levels}
        criteria.append(criterion)
    details = {f"{form.method}_criteria": criteria}
    return {"id": form_id, "method": form.method, "status": 20 if form.ready else 10, form.method: details}


def _instance(method: str, attempt: Attempt, call: Call) -> dict[str, Any]:
    criteria = [
        {"criterionid": row_id, "remark": _text(one.remark, call)}
        | ({"score": one.points} if method == "guide" else {"levelid": one.level_id})
        for row_id, one in attempt.filled.items()
    ]
    return {"itemid": attempt.id, "timemodified": attempt.graded_at, method: {"criteria": criteria}}


def _text(typed: str, call: Call) -> str:
    """Unless it is asked for raw, plain text is cleaned as if it were HTML."""
    if call.get("moodlewssettingraw"):
        return typed
    return f'<div class="text_to_html">{re.sub(r"<[a-z/][^>]*>?", "", typed)}</div>'
