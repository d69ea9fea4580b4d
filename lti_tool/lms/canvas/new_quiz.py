"""A New Quiz. Its answers come in a Student Analysis report, and only its total can be written."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from io import StringIO
from typing import Any

from lti_tool.lms.canvas.assignment import Assignment, response_to
from lti_tool.lms.canvas.submission_grades import EXCUSED, SubmissionGrades
from lti_tool.lms.errors import LmsError
from lti_tool.lms.gradebook import Grade, Gradebook
from lti_tool.lms.sources import Batch, Item, Work
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

#: Where hosted Canvas keeps files.
_STORES = re.compile(
    r"https://[a-z\d.-]+\.(instructure\.com|canvas-user-content\.com|inscloudgate\.net|amazonaws\.com)"
)
_TOTAL_ONLY = N_(
    "New Quizzes takes no points per question, so the total is written: your points plus those of the other "
    "questions, on the last attempt. Regrading the quiz in Canvas afterwards replaces that total."
)
_UNKNOWN = N_("An essay question comes from an item bank, whose points Canvas does not give. Grade it in SpeedGrader.")
_UNREADABLE = N_("Canvas's Student Analysis report is not in the expected form.")


class NewQuiz(Assignment):
    def batches(
        self, students: Sequence[str], cursor: str | None, known: Mapping[str, dict[str, Any]]
    ) -> Iterator[Batch]:
        quiz = f"{self._api.new_quizzes}/{self._record['id']}"
        if cursor is None:
            # Only the CSV names each question: the JSON's item ids may be other than the quiz's.
            body = {"quiz_report": {"report_type": "student_analysis", "format": "csv"}}
            started = self._api.call("POST", f"{quiz}/reports", json=body)
            cursor = str(started.get("progress", started)["url"])
            yield Batch([], cursor)
        progress = self._api.call("GET", cursor)
        if progress["workflow_state"] == "failed":
            raise LmsError(N_("Canvas could not make the Student Analysis report. Pull again."))
        if progress["workflow_state"] != "completed":
            yield Batch([], cursor, waiting=True)
            return
        report = self._api.connection.download(progress["results"]["url"], _STORES)
        essays = _essays(self._api.rows(f"{quiz}/items", {}))
        submissions = {str(row["user_id"]): row for row in self._api.rows(self._url, {})}
        try:
            header, latest = _latest_attempts(report)
            works = [
                _work(user_id, header, latest[user_id], essays, submissions[user_id])
                for user_id in students
                if user_id in latest and user_id in submissions
            ]
        except (ValueError, IndexError, csv.Error):
            raise LmsError(_UNREADABLE) from None
        works = [replace(work, address=self._page(work.user_id)) for work in works]
        without_attempt = (user_id for user_id in students if user_id in submissions and user_id not in latest)
        works += [Work(user_id) for user_id in without_attempt if not submissions[user_id].get("submitted_at")]
        yield Batch(works, None, len(students))

    def _grades(self) -> Gradebook:
        return _Totals(self._api, self._url, self._points)

    def _items(self) -> list[Item]:
        return []

    def _notes(self) -> list[str]:
        return [_TOTAL_ONLY]


class _Totals(SubmissionGrades):
    def _automatic(self, points: float | None, grade: Grade) -> bool:
        """Whether the gradebook has just what New Quizzes' own marking came to."""
        own = grade.attempt["automatic"]
        return own is not None and Grade(points, self._maximum).same_points(Grade(own, grade.maximum))


def _latest_attempts(report: bytes) -> tuple[list[str], dict[str, list[str]]]:
    """The report's header, and each student's last row by user id."""
    header, *rows = csv.reader(StringIO(report.decode("utf-8-sig"), newline=""))
    in_order = sorted(filter(any, rows), key=lambda row: int(row[header.index("Attempt")] or 0))
    return header, {row[header.index("ID")]: row for row in in_order}


def _essays(items: list[dict[str, Any]]) -> dict[str, Item | None]:
    """The quiz's essay questions by each name that a report may use. None where one name fits two of them."""
    essays: dict[str, Item | None] = {}
    for row in items:
        entry = row["entry"].get("entry", row["entry"])
        if entry.get("interaction_type_slug") == "essay" and row.get("points_possible"):
            item = Item(str(row["id"]), text_of_html(entry["item_body"]), float(row["points_possible"]))
            for name in (f"entry {entry.get('id')}", _squeezed(item.prompt)):
                essays[name] = None if name in essays else item
    return essays


def _work(
    user_id: str, header: list[str], row: list[str], essays: dict[str, Item | None], submission: dict[str, Any]
) -> Work:
    if submission.get("excused"):
        return Work(user_id, hold=EXCUSED)
    # Each question has the columns ItemID, ItemType, its prompt, EarnedPoints and Status.
    starts = [at for at, name in enumerate(header) if name == "ItemID" and row[at + 1]]
    responses = []
    ours = 0.0
    rest = 0.0
    hold = None
    for number, at in enumerate(starts, 1):
        item_id, kind, answer, earned = row[at : at + 4]
        points = float(earned or 0)
        item = essays.get(_squeezed(text_of_html(header[at + 2]))) or essays.get(f"entry {item_id}")
        if kind == "essay" and item:
            responses.append(response_to(item, answer, str(number)))
            ours += points
        else:
            rest += points
            if kind == "essay" and answer and not points:
                hold = _UNKNOWN
    worth = float(row[header.index("PointsPossible")]) - sum(response.item.points for response in responses)
    # Points on an essay are a teacher's, so replacing them needs asking.
    attempt = {"number": submission.get("attempt"), "automatic": None if ours else rest}
    return Work(user_id, responses, attempt, (rest, worth), hold=hold)


def _squeezed(text: str) -> str:
    return "".join(text.split())
