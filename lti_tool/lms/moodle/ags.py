"""Moodle's grade service."""

import math
from dataclasses import replace
from typing import Any

import requests

from lti_tool.lms.ags import NOT_A_STUDENT, AgsGradebook
from lti_tool.lms.errors import LmsError, StudentRefused, TransientError
from lti_tool.lms.gradebook import Grade
from lti_tool.lms.moodle.grade_report import GradeReport
from lti_tool.lms.moodle.service import Service
from lti_tool.lms.native_api import Access
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

#: Moodle's activity form takes only whole numbers, by default up to this.
_HIGHEST_MAXIMUM = 100


class MoodleAgs(AgsGradebook):
    hides_bare_feedback = True
    removable = True
    #: Set where the tool has a web service token. It shows what the grade service does not.
    report: GradeReport | None = None

    @staticmethod
    def column_maximum(points: float) -> float:
        return min(math.ceil(points), _HIGHEST_MAXIMUM)

    def use_native_api(self, access: Access, course_id: str) -> None:
        self.report = GradeReport(Service(access.connection, access.secret()), course_id)

    def doubtful_zeros(self) -> dict[str, Grade]:
        # `grade_item::rescale_grades_keep_percentage` multiplies null as it would 0.
        return {user_id: grade for user_id, grade in self.cells().items() if grade.points == 0}

    def read(self, user_id: str, grade: Grade) -> Grade:
        result = self._result(user_id)
        found = self._grade(result)
        if found.points is not None or self.report is None:
            return found
        if (cell := self._reported(user_id)) is None:
            # A result without a score means that someone has written in the cell.
            return replace(found, obscure=result is not None)
        return replace(found, comment=text_of_html(cell.get("feedback") or ""))

    def overridden(self, user_id: str, found: Grade) -> bool:
        if cell := self._reported(user_id):
            return bool(cell.get("gradeisoverridden"))
        # Every edit in an activity's own column is an override. A column that the tool added has none.
        return bool(self._item.get("resourceLinkId"))

    def shows(self, found: Grade, grade: Grade) -> bool:
        # To PHP the comment "0" is empty, so Moodle drops it.
        dropped = grade.comment == "0" and not found.comment
        return found.same_points(grade) and (found.same_comment(grade) or dropped)

    def _grade(self, result: dict[str, Any] | None) -> Grade:
        # The score is in the column's points, but `resultMaximum` is the maximum of the time when it was given.
        found = super()._grade(result)
        return replace(found, maximum=self.maximum or found.maximum)

    def _reported(self, user_id: str) -> dict[str, Any] | None:
        """The student's cell in the grade report. None where that cannot be had."""
        if self.report is None:
            return None
        try:
            cells = self.report.cells(user_id)
        except TransientError:
            raise
        except LmsError:
            return None
        # The line item's address ends in the id of its grade item: /lineitems/11/lineitem.
        item_id = self._column.path.split("/")[-2]
        return next((cell for cell in cells if str(cell.get("id")) == item_id), None)

    def _explain(self, reply: requests.Response) -> LmsError:
        if reply.request.method == "POST":
            # The reason phrase repeats the score, comment included, so it is not passed on.
            if reply.status_code == 400:
                return StudentRefused(NOT_A_STUDENT)
            # The service's own errors have this body; a crash or a proxy sends a page.
            if reply.status_code == 500 and reply.text.strip() == "[]":
                return StudentRefused(N_("The grade is locked in Moodle's gradebook. Unlock it there, then retry."))
        return super()._explain(reply)
