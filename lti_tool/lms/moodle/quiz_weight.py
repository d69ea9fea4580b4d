"""Whether a quiz counts in the course total, beside the column that holds its grades."""

from collections.abc import Mapping
from typing import Any

from lti_tool.lms.errors import StudentRefused
from lti_tool.lms.moodle.grade_report import GradeReport
from lti_tool.lms.moodle.service import Unreportable
from lti_tool.messages import N_

_COUNTS = N_(
    "The quiz counts in the course total, and so does its groupgrade column. In Moodle's “Grades › Gradebook setup”, "
    "give the quiz itself a weight of 0."
)
_MAY_COUNT = N_(
    "Moodle does not show whether the quiz counts in the course total beside its groupgrade column. "
    "In “Grades › Gradebook setup”, check that the quiz itself has a weight of 0."
)
#: Students whose report is read before giving up.
_MOST_REPORTS = 3


def counts_twice(report: GradeReport, module: int, attempts: Mapping[str, dict[str, Any]]) -> str | None:
    """Moodle shows a weight only beside a grade, and an attempt has none while one of its essays is unmarked."""
    # Attempts that came through the plugin name no sum, so any of them may have a grade.
    candidates = [user_id for user_id, attempt in attempts.items() if attempt.get("sum", 0) is not None]
    for user_id in candidates[:_MOST_REPORTS]:
        try:
            weight = _weight(report.cells(user_id), module)
        except (StudentRefused, Unreportable):
            continue
        if weight is not None:
            return _COUNTS if weight else None
    return _MAY_COUNT


def _weight(cells: list[dict[str, Any]], module: int) -> float | None:
    """The quiz's weight in its category, for one student. None if the report does not say."""
    cell = next((cell for cell in cells if cell.get("cmid") == module), {})
    # A status is why this grade was left out or treated apart, as when it is the student's lowest.
    return None if cell.get("status") else cell.get("weightraw")
