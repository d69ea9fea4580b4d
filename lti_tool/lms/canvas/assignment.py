"""A Canvas text-entry assignment, and what quizzes share with it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from lti_tool.lms.canvas import schemes
from lti_tool.lms.canvas.api import Api
from lti_tool.lms.canvas.refusals import UNPUBLISHED
from lti_tool.lms.canvas.submission_grades import EXCUSED, SubmissionGrades, included, is_shared
from lti_tool.lms.claims import Member
from lti_tool.lms.errors import LmsError
from lti_tool.lms.gradebook import Gradebook
from lti_tool.lms.rubrics import Rubric
from lti_tool.lms.sources import (
    NOMINAL_POINTS,
    NOT_IN_POINTS,
    RUBRIC,
    Batch,
    Description,
    Item,
    Response,
    Work,
)
from lti_tool.markup import media_fingerprint, text_of_html
from lti_tool.messages import N_

_NOT_TEXT = N_("The latest submission is not a text entry. Grade it in SpeedGrader.")
_MODERATED = N_(
    "This assignment has moderated grading, which takes only provisional grades until they are published. "
    "Enter yours in SpeedGrader, or publish the grades and pull again."
)
_MANUAL = N_("Grades and comments stay hidden from students until you post them in Canvas.")
_TEAMS = N_("Each member of a group has a copy of the group's answer. Canvas gives them all the same grade.")
_OTHER_TYPES = N_("Only text entries are pulled. Grade the other submissions in SpeedGrader.")
_OTHER_TOTAL = N_(
    "The rubric and the assignment are out of different points. As in SpeedGrader, the grade is the rubric's total."
)


def response_to(item: Item, html: str, number: str) -> Response:
    return Response(item, text_of_html(html), number, media_fingerprint(html))


class Assignment:
    _include = "group"

    def __init__(self, api: Api, record: dict[str, Any]) -> None:
        self._api = api
        self._record = record
        self._url = f"{api.course}/assignments/{record['id']}/submissions"
        self._shared = is_shared(record)

    def describe(self) -> Description:
        record = self._record
        notes = self._notes()
        if record.get("post_manually"):
            notes.append(_MANUAL)
        anonymous = bool(record.get("anonymize_students", record.get("anonymous_grading")))
        return Description(record["name"], self._points, self._items(), anonymous, self._obstacle(), notes)

    def students(self) -> list[Member]:
        return self._api.students()

    def batches(
        self, students: Sequence[str], cursor: str | None, known: Mapping[str, dict[str, Any]]
    ) -> Iterator[Batch]:
        current = set(students)
        params = None if cursor else {"include[]": self._include}
        for page, following in self._api.pages(cursor or self._url, params):
            rows = [row for row in page if str(row["user_id"]) in current]
            works = (self._work_or_excuse(row, known.get(str(row["user_id"]))) for row in rows)
            yield Batch([work for work in works if work], following, len(rows))

    def gradebook(self) -> Gradebook:
        if obstacle := self._obstacle():
            raise LmsError(obstacle)
        if not self._record["published"]:
            raise LmsError(UNPUBLISHED)
        return self._grades()

    @cached_property
    def _rubric(self) -> Rubric | None:
        """A rubric that makes the grade comes first. One that does not gives way to complete and incomplete."""
        record = self._record
        rubric = schemes.rubric_of(record)
        if rubric and rubric.binding:
            return rubric
        if record["grading_type"] == "pass_fail":
            return schemes.completion(float(record.get("points_possible") or NOMINAL_POINTS))
        return rubric or schemes.letters_of(self._api, record)

    @cached_property
    def _points(self) -> float:
        """Canvas does not scale a rubric's total to the assignment's points."""
        rubric = self._rubric
        if rubric and rubric.binding:
            return rubric.points
        return float(self._record.get("points_possible") or NOMINAL_POINTS)

    @cached_property
    def _item(self) -> Item:
        prompt = text_of_html(self._record.get("description") or "") or self._record["name"]
        return Item("text", prompt, self._points, rubric=self._rubric)

    def _grades(self) -> Gradebook:
        return SubmissionGrades(self._api, self._record, self._points)

    def _items(self) -> list[Item]:
        return [self._item]

    def _notes(self) -> list[str]:
        record = self._record
        notes = {
            _TEAMS: self._shared,
            _OTHER_TYPES: len(record["submission_types"]) > 1,
            _OTHER_TOTAL: record.get("use_rubric_for_grading") and self._points != record.get("points_possible"),
        }
        return [note for note, applies in notes.items() if applies]

    def _work_or_excuse(self, row: dict[str, Any], known: dict[str, Any] | None) -> Work | None:
        """None leaves the student's work as it was last pulled, which is the `known` attempt."""
        return Work(str(row["user_id"]), hold=EXCUSED) if row.get("excused") else self._work(row)

    def _work(self, row: dict[str, Any]) -> Work:
        user_id = str(row["user_id"])
        # Those who handed nothing in have a row too, and may even have a grade.
        if not row.get("submitted_at"):
            return Work(user_id)
        if row["submission_type"] != "online_text_entry":
            return Work(user_id, hold=_NOT_TEXT)
        team = included(row, "group")["id"] if self._shared else None
        responses = [response_to(self._item, row.get("body") or "", "1")]
        return Work(
            user_id, responses, {"number": row["attempt"]}, team=team and str(team), address=self._page(user_id)
        )

    def _page(self, user_id: str) -> str:
        """The student's work in SpeedGrader."""
        course = self._api.course.replace("/api/v1/", "/")
        return f"{course}/gradebook/speed_grader?assignment_id={self._record['id']}&student_id={user_id}"

    def _obstacle(self) -> str | None:
        record = self._record
        if record.get("moderated_grading") and not record.get("grades_published"):
            return _MODERATED
        if self._rubric and self._rubric.binding:
            return None
        if record.get("use_rubric_for_grading"):
            return RUBRIC
        in_points = record.get("points_possible") and record["grading_type"] not in ("pass_fail", "not_graded")
        return None if in_points else NOT_IN_POINTS


class Quiz(Assignment):
    """Its questions come with the students' work. A rubric or letters are about the whole of it, and so about none."""

    @cached_property
    def _rubric(self) -> Rubric | None:
        return None

    def _items(self) -> list[Item]:
        return []
