"""An assignment's own way of grading: its rubric, its letters, or complete and incomplete."""

from itertools import pairwise
from math import floor
from typing import Any

from lti_tool.lms.canvas.api import Api
from lti_tool.lms.canvas.refusals import MissingScope, Refused
from lti_tool.lms.rubrics import Level, Row, Rubric
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

#: Canvas's words for the two grades.
COMPLETE = "complete"
INCOMPLETE = "incomplete"
_LETTERED = ("letter_grade", "gpa_scale")


def rubric_of(record: dict[str, Any]) -> Rubric | None:
    """Without the rows that count for no points, such as an outcome's."""
    rows = tuple(_row(criterion) for criterion in record.get("rubric") or [] if _counts(criterion))
    rubric = Rubric(rows, binding=bool(record.get("use_rubric_for_grading")))
    return rubric if rubric.points else None


def completion(points: float) -> Rubric:
    return Rubric.of_scale(Level(COMPLETE, N_("Complete"), points), Level(INCOMPLETE, N_("Incomplete"), 0))


def letters_of(api: Api, record: dict[str, Any]) -> Rubric | None:
    """Canvas turns any points into a letter, so these marks are only a start, and a key may do without the scheme."""
    if record["grading_type"] not in _LETTERED or not record.get("points_possible"):
        return None
    try:
        scheme = _scheme(api, record.get("grading_standard_id"))
    except (MissingScope, Refused):
        return None
    if not scheme:
        return None
    steps = tuple(Level(name, name, _within(share * record["points_possible"])) for name, share in _tops(scheme))
    return Rubric((Row("scale", "", steps, free=True),), scale=True)


def _counts(criterion: dict[str, Any]) -> bool:
    return bool(criterion.get("ratings")) and not criterion.get("ignore_for_scoring")


def _row(criterion: dict[str, Any]) -> Row:
    """A grader may type any points into a row."""
    levels = tuple(
        Level(str(rating["id"]), _wording(rating), float(rating.get("points") or 0)) for rating in criterion["ratings"]
    )
    return Row(str(criterion["id"]), _wording(criterion), levels, free=True)


def _wording(part: dict[str, Any]) -> str:
    """A title such as "Full Marks" says little, and what earns it is in the long description."""
    texts = (part.get("description") or "", text_of_html(part.get("long_description") or ""))
    return ": ".join(" ".join(text.split()) for text in texts if text.strip())


def _scheme(api: Api, standard_id: int | None) -> dict[str, float]:
    """The lowest share of each letter, in the assignment's own scheme or else in the course's."""
    if standard_id:
        entries = api.call("GET", f"{api.course}/grading_standards/{standard_id}")["grading_scheme"]
        return {entry["name"]: entry["value"] for entry in entries}
    course = api.call("GET", api.course, params={"include[]": "grading_scheme"})
    return dict(course.get("grading_scheme") or [])


def _tops(scheme: dict[str, float]) -> list[tuple[str, float]]:
    """What Canvas gives for each letter: one per cent below the next better one, or a tenth of that where it must."""
    best_first = sorted(scheme.items(), key=lambda letter: -letter[1])
    tops = [(best_first[0][0], 1.0)]
    for (_, better), (name, lowest) in pairwise(best_first):
        step = 0.01 if round(better - lowest, 4) >= 0.01 else 0.001
        tops.append((name, better - step))
    return tops


def _within(points: float) -> float:
    """To two decimals, and downwards, since the next letter may begin just above."""
    return floor(round(points * 100, 6)) / 100
