"""Canvas's grade service, which appends comments and takes a score for a new attempt unless told otherwise."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import requests

from lti_tool.lms.ags import STALE, AgsGradebook
from lti_tool.lms.canvas import comments, refusals
from lti_tool.lms.errors import LmsError, StudentRefused, TransientError
from lti_tool.lms.gradebook import Grade
from lti_tool.messages import N_

SUBMISSION = "https://canvas.instructure.com/lti/submission"


class CanvasAgs(AgsGradebook):
    takes_hand_ins = True

    def shows(self, found: Grade, grade: Grade) -> bool:
        # A result repeats the last score message. If the maximum has changed since, the gradebook has the old points.
        return self.holds(found, grade) and found.maximum == (self.maximum or found.maximum)

    def holds(self, found: Grade, grade: Grade) -> bool:
        # A comment cannot be taken back, so an older one may still be there.
        return found.same_points(grade) and (not grade.comment or found.same_comment(grade))

    def report_hand_in(self, user_id: str, at: datetime) -> None:
        # Any result means that Canvas has heard of this student, or that a teacher's grade is there.
        if self._result(user_id) is None:
            submission = {"new_submission": True, "preserve_score": True, "submitted_at": at.isoformat()}
            score = {"activityProgress": "Submitted", "gradingProgress": "PendingManual", SUBMISSION: submission}
            self._post(user_id, datetime.now(UTC), score)

    def _is_of(self, result: dict[str, Any], user_id: str) -> bool:
        # Canvas also filters by its own number for a user, but always answers with the LTI id.
        return user_id.isdecimal() or super()._is_of(result, user_id)

    def _score(self, grade: Grade, current: Grade) -> dict[str, Any]:
        score = super()._score(grade, current) | {SUBMISSION: {"new_submission": False}}
        if current.same_comment(grade):
            score.pop("comment", None)
        elif grade.comment:
            score["comment"] = comments.written(grade.comment)
        return score

    def _grade(self, result: dict[str, Any] | None) -> Grade:
        found = super()._grade(result)
        return replace(found, comment=comments.feedback_in(found.comment))

    def _explain(self, reply: requests.Response) -> LmsError:
        # The shape of `errors` varies between versions; the words do not.
        status = reply.status_code
        text = reply.text.lower()
        if status == 400 and "timestamp" in text:
            return TransientError(STALE)
        if status == 422 and "concluded" in text:
            return LmsError(N_("The course is concluded in Canvas, and takes no more grades."))
        if status == 422 and "unpublished" in text:
            return LmsError(refusals.UNPUBLISHED)
        if status == 422 and ("not a student" in text or "as a student" in text):
            return StudentRefused(
                N_(
                    "Canvas does not count this person as a student of the course: it may be the Test Student. "
                    "If this is so for everyone, the course is probably not published."
                )
            )
        return refusals.in_its_words(reply) if status == 422 else super()._explain(reply)
