"""Moodle's user report, which shows overrides, locks, and feedback that has no grade beside it."""

from typing import Any

from lti_tool.lms.moodle.service import Service


class GradeReport:
    def __init__(self, service: Service, course_id: str) -> None:
        self._service = service
        self._course_id = course_id

    def cells(self, user_id: str) -> list[dict[str, Any]]:
        """One student's cell in each column of the gradebook."""
        report = self._service.call("gradereport_user_get_grade_items", courseid=self._course_id, userid=user_id)
        return [cell for user in report["usergrades"] for cell in user["gradeitems"]]
