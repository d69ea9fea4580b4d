"""A Canvas text-entry assignment, and what quizzes share with it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lti_tool.lms.canvas.api import Api, Refused
from lti_tool.lms.claims import Member
from lti_tool.lms.errors import LmsError, StudentRefused
from lti_tool.lms.gradebook import Grade, Gradebook
from lti_tool.lms.sources import (
    NOMINAL_POINTS,
    NOT_IN_POINTS,
    OUTDATED,
    RUBRIC,
    Batch,
    Description,
    Item,
    Response,
    Work,
)
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

EXCUSED = N_("Excused in Canvas.")
_NOT_TEXT = N_("The latest submission is not a text entry. Grade it in SpeedGrader.")
_MODERATED = N_(
    "This assignment has moderated grading, which takes only provisional grades until they are published. "
    "Enter yours in SpeedGrader, or publish the grades and pull again."
)
_MANUAL = N_("Grades and comments stay hidden from students until you post them in Canvas.")
_TEAMS = N_("Each member of a group has a copy of the group's answer. Canvas gives them all the same grade.")
_OTHER_TYPES = N_("Only text entries are pulled. Grade the other submissions in SpeedGrader.")


def included(row: dict[str, Any], name: str) -> Any:
    """What `include[]` asked for. A key with scopes ignores that parameter unless it is allowed to use it."""
    if name not in row:
        raise LmsError(
            N_("Canvas left out answers or comments. Ask the administrator to tick “Allow Include Parameters”.")
        )
    return row[name]


class Assignment:
    _include = "group"

    def __init__(self, api: Api, record: dict[str, Any]) -> None:
        self._api, self._record = api, record
        self._url = f"{api.course}/assignments/{record['id']}/submissions"
        self._points = float(record.get("points_possible") or NOMINAL_POINTS)
        self._shared = bool(record.get("group_category_id") and not record.get("grade_group_students_individually"))
        self._item = Item("text", text_of_html(record.get("description") or "") or record["name"], self._points)

    def describe(self) -> Description:
        record = self._record
        notes = [*self._notes(), *([_MANUAL] if record.get("post_manually") else [])]
        anonymous = bool(record.get("anonymize_students", record.get("anonymous_grading")))
        return Description(record["name"], self._points, self._items(), anonymous, self._obstacle(), notes)

    def students(self) -> list[Member]:
        return self._api.students()

    def batches(
        self, students: Sequence[str], cursor: str | None, known: Mapping[str, dict[str, Any]]
    ) -> Iterator[Batch]:
        current = set(students)
        for page, following in self._api.pages(cursor or self._url, None if cursor else {"include[]": self._include}):
            rows = [row for row in page if str(row["user_id"]) in current]
            works = (Work(str(row["user_id"]), hold=EXCUSED) if row.get("excused") else self._work(row) for row in rows)
            yield Batch([work for work in works if work], following, len(rows))

    def gradebook(self) -> Gradebook:
        if obstacle := self._obstacle():
            raise LmsError(obstacle)
        if not self._record["published"]:
            raise LmsError(N_("The assignment is not published in Canvas. Publish it, then retry."))
        return self._grades()

    def _grades(self) -> Gradebook:
        return SubmissionGrades(self._api, self._url, self._points)

    def _items(self) -> list[Item]:
        return [self._item]

    def _notes(self) -> list[str]:
        notes = {_TEAMS: self._shared, _OTHER_TYPES: len(self._record["submission_types"]) > 1}
        return [note for note, applies in notes.items() if applies]

    def _work(self, row: dict[str, Any]) -> Work | None:
        user_id = str(row["user_id"])
        # Those who handed nothing in have a row too, and may even have a grade.
        if not row.get("submitted_at"):
            return None
        if row["submission_type"] != "online_text_entry":
            return Work(user_id, hold=_NOT_TEXT)
        team = included(row, "group")["id"] if self._shared else None
        response = Response(self._item, text_of_html(row.get("body") or ""))
        return Work(user_id, [response], {"number": row["attempt"]}, team=team and str(team))

    def _obstacle(self) -> str | None:
        record = self._record
        if record.get("moderated_grading") and not record.get("grades_published"):
            return _MODERATED
        if record.get("use_rubric_for_grading"):
            return RUBRIC
        in_points = record.get("points_possible") and record["grading_type"] not in ("pass_fail", "not_graded")
        return None if in_points else NOT_IN_POINTS


class Submissions:
    """One student's submission at a time: Canvas's bulk call fails half-way, and cannot be repeated safely."""

    def __init__(self, api: Api, url: str, maximum: float) -> None:
        self._api, self._url, self._maximum = api, url, maximum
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
        last = {c["author_id"]: c["comment"] for c in comments if (c.get("attempt") or attempt) == attempt}
        there = any(comment.split() == grade.comment.split() for comment in last.values())
        # `score` is what a late policy leaves of the grade.
        points = self._row.get("entered_score", self._row.get("score"))
        return Grade(points, self._maximum, grade.comment if there else "", automatic=self._automatic(points, grade))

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
