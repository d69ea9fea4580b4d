"""Reading and writing grades on Canvas submissions."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from typing import Any

from lti_tool.lms.canvas import comments
from lti_tool.lms.canvas.api import Api
from lti_tool.lms.canvas.refusals import MissingScope, Refused
from lti_tool.lms.canvas.schemes import COMPLETE, INCOMPLETE
from lti_tool.lms.errors import LmsError, StudentRefused
from lti_tool.lms.gradebook import Grade, OneByOne, for_each
from lti_tool.lms.rubrics import Filling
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


def is_shared(record: dict[str, Any]) -> bool:
    """Whether an assignment gives the members of a group one grade."""
    return bool(record.get("group_category_id") and not record.get("grade_group_students_individually"))


def is_hidden(row: dict[str, Any]) -> bool:
    """Whether the teacher has yet to post this submission's grade."""
    return "posted_at" in row and not row["posted_at"]


class Submissions(OneByOne):
    """A lot is read at once, and written one by one. A cell's `seen` is its submission.

    Canvas's bulk write is a background job that may run minutes later and cannot be called off. It would replace a
    grade that was given meanwhile, and add its comments twice after a lost reply.
    """

    lot = 10
    #: Each request in flight holds a twelfth of what Canvas allows one teacher.
    lanes = 6
    _includes: tuple[str, ...]

    def __init__(self, api: Api, record: dict[str, Any]) -> None:
        self._api = api
        self._assignment_id = record["id"]
        self._url = f"{api.course}/assignments/{record['id']}/submissions"
        self._lists_some = True
        # A write changes the whole group's cells, so two must not overlap.
        if is_shared(record):
            self.lanes = 1

    def read_lot(self, grades: Mapping[str, Grade]) -> Mapping[str, Grade | LmsError]:
        rows = self._rows_of(grades)

        def one(user_id: str) -> Grade:
            grade = grades[user_id]
            return self._cell(rows[user_id], grade) if user_id in rows else self.read(user_id, grade)

        return for_each(grades, one)

    def read(self, user_id: str, grade: Grade) -> Grade:
        return self._cell(self._call("GET", f"{self._url}/{user_id}", params={"include[]": self._includes}), grade)

    @abstractmethod
    def _cell(self, row: dict[str, Any], grade: Grade) -> Grade:
        """What a submission has in the place where `grade` would go."""

    def _rows_of(self, user_ids: Collection[str]) -> dict[str, dict[str, Any]]:
        """By user id. Empty where they must be read singly: one student who has left has the whole list refused."""
        if len(user_ids) < 2 or not self._lists_some:
            return {}
        params = {"student_ids[]": list(user_ids), "assignment_ids[]": self._assignment_id, "include[]": self._includes}
        try:
            rows = self._api.rows(f"{self._api.course}/students/submissions", params)
        except MissingScope:
            self._lists_some = False
            return {}
        except Refused:
            return {}
        return {str(row["user_id"]): row for row in rows}

    def _check(self, row: dict[str, Any], attempt: int | None, grade: Grade) -> None:
        if row.get("excused"):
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

    _includes = ("submission_comments", "rubric_assessment")

    def __init__(self, api: Api, record: dict[str, Any], maximum: float) -> None:
        super().__init__(api, record)
        self._maximum = maximum
        self._by_completion = record["grading_type"] == "pass_fail"
        self._by_rubric = bool(record.get("use_rubric_for_grading"))

    def write(self, user_id: str, grade: Grade, current: Grade) -> None:
        row = current.seen
        self._check(row, row.get("attempt"), grade)
        body: dict[str, Any] = {"submission": {"posted_grade": self._posted(grade)}, "prefer_points_over_scheme": True}
        if grade.fillings:
            # Canvas drops every row that is not sent.
            ours = {row_id: _rating(filling) for row_id, filling in grade.fillings.items()}
            body["rubric_assessment"] = (row.get("rubric_assessment") or {}) | ours
        if not current.same_comment(grade):
            body["comment"] = {"text_comment": comments.written(grade.comment), "attempt": row.get("attempt")}
        self._call("PUT", f"{self._url}/{user_id}", json=body)

    def shows(self, found: Grade, grade: Grade) -> bool:
        # After a new attempt the old grade is still there, but the submission needs grading again.
        current = found.seen.get("grade_matches_current_submission", True) and not found.seen.get("excused")
        return bool(current) and super().shows(found, grade)

    def holds(self, found: Grade, grade: Grade) -> bool:
        return found.same_points(grade) and (not found.fillings or found.same_fillings(grade))

    def _cell(self, row: dict[str, Any], grade: Grade) -> Grade:
        points = self._points(row)
        return Grade(
            points,
            self._maximum,
            comment=grade.comment if _has_comment(row, grade.comment) else "",
            fillings=_fillings(row, grade.fillings),
            automatic=self._automatic(points, grade),
            hidden=is_hidden(row),
            seen=row,
        )

    def _posted(self, grade: Grade) -> str:
        """Points that are neither all nor none would erase a grade of complete or incomplete."""
        if self._by_completion:
            return COMPLETE if grade.points else INCOMPLETE
        return str(grade.out_of(self._maximum))

    def _points(self, row: dict[str, Any]) -> float | None:
        # `score` is what a late policy leaves of the grade.
        score: float | None = row.get("entered_score", row.get("score"))
        if score is None or not self._by_completion or self._by_rubric:
            return score
        # Where the assignment is worth no points, both grades have a score of 0.
        return self._maximum if row["entered_grade"] == COMPLETE else 0

    def _automatic(self, points: float | None, grade: Grade) -> bool:
        return False


def _has_comment(row: dict[str, Any], feedback: str) -> bool:
    """Whether it is someone's last word, of those that the student sees beside this attempt."""
    attempt = row.get("attempt")
    beside = [one for one in included(row, "submission_comments") if (one.get("attempt") or attempt) == attempt]
    last = {one["author_id"]: one["comment"] for one in beside}
    return any(comments.is_of(comment, feedback) for comment in last.values())


def _fillings(row: dict[str, Any], row_ids: Collection[str]) -> dict[str, Filling]:
    """Those of these rows of the rubric that have points or a remark."""
    ratings = row.get("rubric_assessment") or {}
    return {
        row_id: Filling(rating.get("rating_id"), float(rating.get("points") or 0), rating.get("comments") or "")
        for row_id, rating in ratings.items()
        if row_id in row_ids and (rating.get("points") is not None or rating.get("comments"))
    }


def _rating(filling: Filling) -> dict[str, Any]:
    return {"rating_id": filling.level_id, "points": filling.points, "comments": filling.remark}
