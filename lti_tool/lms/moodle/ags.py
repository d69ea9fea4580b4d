"""Moodle's grade service."""

import requests

from lti_tool.lms.ags import NOT_A_STUDENT, AgsGradebook
from lti_tool.lms.errors import LmsError, StudentRefused
from lti_tool.lms.gradebook import Grade
from lti_tool.messages import N_


class MoodleAgs(AgsGradebook):
    @staticmethod
    def column_maximum(points: float) -> float:
        # Moodle's activity form takes only whole numbers, by default up to 100.
        return points if points.is_integer() and points <= 100 else 100

    def shows(self, found: Grade, grade: Grade) -> bool:
        # To PHP the comment "0" is empty, so Moodle drops it.
        return found.same_points(grade) and (found.same_comment(grade) or (grade.comment, found.comment) == ("0", ""))

    def _explain(self, reply: requests.Response) -> LmsError:
        if reply.request.method == "POST":
            # The reason phrase repeats the score, comment included, so it is not passed on.
            if reply.status_code == 400:
                return StudentRefused(NOT_A_STUDENT)
            # The service's own errors have this body; a crash or a proxy sends a page.
            if reply.status_code == 500 and reply.text.strip() == "[]":
                return StudentRefused(N_("The grade is locked in Moodle's gradebook. Unlock it there, then retry."))
        return super()._explain(reply)
