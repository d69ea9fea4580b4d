"""Reading and writing grades on Canvas submissions."""

from typing import Any

from lti_tool.lms.canvas.api import Api, Refused
from lti_tool.lms.errors import LmsError, StudentRefused
from lti_tool.lms.gradebook import Grade, OneByOne
from lti_tool.lms.sources import OUTDATED
from lti_tool.messages import N_

EXCUSED = N_("Excused in Canvas.")


def included(row: dict[str, Any], name: str) -> Any:
    """What `include[]` asked for. A key with scopes ignores that parameter unless it is allowed to use it."""
    if name not in row:
        raise LmsError(
            N_("Canvas left out answers or comments. Ask the administrator to tick “Allow Include Parameters”.")
        )
    return row[name]


class Submissions(OneByOne):
    """One student's submission at a time: Canvas's bulk call fails half-way, and cannot be repeated safely."""

    def __init__(self, api: Api, url: str, maximum: float) -> None:
        self._api = api
        self._url = url
        self._maximum = maximum
        #: The submission last read.
        self._row: dict[str, Any] = {}

    def _fetch(self, user_id: str, include: str) -> Any:
        self._row = self._call("GET", f"{self._url}/{user_id}", params={"include[]": include})
        return included(self._row, include)

    def _check(self, attempt: int | None, grade: Grade) -> None:
        if self._row.get("excused"):
            raise StudentRefused(EXCUSED)
        if attempt != grade.attempt["number"]:
            raise StudentRefused(OUTDATED)

    def _call(self, method: str, url: str, **options: Any) -> Any:
        try:
            return self._api.call(method, url, **options)
        except Refused as error:
            raise StudentRefused(error.template, **error.values) from None


class SubmissionGrades(Submissions):
    """A grade on the submission. Comments are only ever added, so one is sent only while it is not there."""

    def read(self, user_id: str, grade: Grade) -> Grade:
        comments = self._fetch(user_id, "submission_comments")
        attempt = self._row.get("attempt")
        # Each author's last word, of those that the student sees beside this attempt.
        beside = [one for one in comments if (one.get("attempt") or attempt) == attempt]
        last = {one["author_id"]: one["comment"] for one in beside}
        there = any(comment.split() == grade.comment.split() for comment in last.values())
        # `score` is what a late policy leaves of the grade.
        points = self._row.get("entered_score", self._row.get("score"))
        comment = grade.comment if there else ""
        unposted = "posted_at" in self._row and not self._row["posted_at"]
        return Grade(points, self._maximum, comment, automatic=self._automatic(points, grade), hidden=unposted)

    def write(self, user_id: str, grade: Grade, current: Grade) -> None:
        self._check(self._row.get("attempt"), grade)
        posted = {"posted_grade": str(grade.out_of(self._maximum))}
        body: dict[str, Any] = {"submission": posted, "prefer_points_over_scheme": True}
        if not current.same_comment(grade):
            body["comment"] = {"text_comment": grade.comment, "attempt": self._row.get("attempt")}
        self._call("PUT", f"{self._url}/{user_id}", json=body)

    def shows(self, found: Grade, grade: Grade) -> bool:
        # After a new attempt the old grade is still there, but the submission needs grading again.
        current = self._row.get("grade_matches_current_submission", True) and not self._row.get("excused")
        return bool(current) and found.same_points(grade) and found.same_comment(grade)

    def holds(self, found: Grade, grade: Grade) -> bool:
        return found.same_points(grade)

    def _automatic(self, points: float | None, grade: Grade) -> bool:
        return False
