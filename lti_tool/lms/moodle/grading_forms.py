"""A Moodle assignment's rubric, marking guide or scale, and what Moodle makes of one that is filled in."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from html import unescape
from typing import Any

from lti_tool.lms.errors import LmsError
from lti_tool.lms.moodle.service import NO_RIGHTS, Service
from lti_tool.lms.rubrics import Filling, Level, Row, Rubric
from lti_tool.markup import text_of_html

DEFINITIONS = "core_grading_get_definitions"
INSTANCES = "core_grading_get_gradingform_instances"
SCALES = "core_competency_get_scale_values"
RUBRIC = "rubric"
GUIDE = "guide"
#: Moodle's `DEFINITION_STATUS_READY`.
_READY = 20
#: Moodle shows a rubric's texts as they were typed, but its services would treat them as HTML.
_AS_TYPED = {"moodlewssettingraw": 1}


@dataclass(frozen=True)
class Form:
    id: int
    #: `RUBRIC` or `GUIDE`.
    method: str
    rubric: Rubric

    @property
    def lowest(self) -> float:
        return sum(min(level.points for level in row.levels) for row in self.rubric.rows)

    def arguments(self, fillings: Mapping[str, Filling]) -> dict[str, Any]:
        """The `advancedgradingdata` of a grade."""
        criteria = []
        for row_id, filling in fillings.items():
            given = {"levelid": filling.level_id} if self.method == RUBRIC else {"score": filling.points}
            entry = given | {"criterionid": row_id, "remark": filling.remark}
            criteria.append({"criterionid": row_id, "fillings": [entry]})
        return {self.method: {"criteria": criteria}}

    def instances(self, service: Service, since: int) -> list[dict[str, Any]]:
        """The filled-in forms that count. Each one's `itemid` is the id of a grade."""
        return list(service.call(INSTANCES, definitionid=self.id, since=since, **_AS_TYPED)["instances"])

    def fillings(self, instance: dict[str, Any]) -> dict[str, Filling]:
        points = {level.id: level.points for row in self.rubric.rows for level in row.levels}
        fillings = {}
        for entry in instance.get(self.method, {}).get("criteria", []):
            remark = entry.get("remark") or ""
            if self.method == GUIDE:
                fillings[str(entry["criterionid"])] = Filling(None, float(entry["score"] or 0), remark)
            elif entry.get("levelid") or remark:
                level_id = str(entry.get("levelid"))
                fillings[str(entry["criterionid"])] = Filling(level_id, points.get(level_id, 0.0), remark)
        return fillings

    def grades_for(self, fillings: Mapping[str, Filling], maximum: float, *, on_a_scale: bool) -> list[float]:
        """What Moodle may work out. A rubric's option chooses between two ways, and no service tells which."""
        earned = sum(filling.points for filling in fillings.values())
        least = 1 if on_a_scale else 0
        share_of_the_range = (earned - self.lowest) / (self.rubric.points - self.lowest)
        grades = [least + share_of_the_range * (maximum - least)]
        if self.method == RUBRIC:
            grades.append(max(least, earned / self.rubric.points * maximum))
        # PHP rounds a half upwards.
        return [math.floor(grade + 0.5) for grade in grades] if on_a_scale else grades


def form_of(service: Service, module_id: int, method: str) -> Form | None:
    """None while it is a draft, or if there is nothing to earn in it."""
    reply = service.call(DEFINITIONS, cmids=[module_id], areaname="submissions", activeonly=1, **_AS_TYPED)
    if reply.get("warnings"):
        raise LmsError(NO_RIGHTS, function=DEFINITIONS)
    definitions = (one for area in reply["areas"] for one in area["definitions"])
    ready = next((one for one in definitions if one["method"] == method and one["status"] == _READY), None)
    if ready is None:
        return None
    criteria = sorted(ready[method][f"{method}_criteria"], key=lambda criterion: criterion["sortorder"])
    rows = map(_rubric_row if method == RUBRIC else _guide_row, criteria)
    form = Form(ready["id"], method, Rubric(tuple(rows)))
    return form if form.rubric.points > max(0, form.lowest) else None


def scale_of(service: Service, scale_id: int) -> Rubric:
    """Moodle counts a scale's steps from 1, also in the gradebook. Only its name says that a step is the same."""
    steps = service.call(SCALES, scaleid=scale_id)
    return Rubric.of_scale(*(Level(step["name"], unescape(step["name"]), float(step["id"])) for step in steps))


def _rubric_row(criterion: dict[str, Any]) -> Row:
    levels = (Level(str(one["id"]), one["definition"] or "", float(one["score"])) for one in criterion["levels"])
    ascending = sorted(levels, key=lambda level: level.points)
    return Row(str(criterion["id"]), criterion["description"] or "", tuple(ascending))


def _guide_row(criterion: dict[str, Any]) -> Row:
    """A guide has no levels. What it tells markers, or else students, is what earns the full points."""
    name = criterion["shortname"]
    wanted = criterion.get("descriptionmarkers") or criterion.get("description") or ""
    full = Level("full", text_of_html(wanted) if "</" in wanted else wanted or name, float(criterion["maxscore"]))
    return Row(str(criterion["id"]), name, (Level("none", "", 0.0), full), free=True)
