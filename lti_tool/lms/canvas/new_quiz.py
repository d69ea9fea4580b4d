"""A New Quiz. Its answers come in a Student Analysis report, and only its total can be written."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from io import StringIO
from typing import Any
from urllib.parse import urljoin

from lti_tool.lms.canvas.assignment import Quiz, response_to
from lti_tool.lms.canvas.submission_grades import EXCUSED, SubmissionGrades
from lti_tool.lms.errors import LmsError
from lti_tool.lms.gradebook import Grade, Gradebook
from lti_tool.lms.sources import Batch, Item, Work
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

_TOTAL_ONLY = N_(
    "New Quizzes takes no points per question, so the total is written: your points plus those of the other "
    "questions, on the last attempt. Regrading the quiz in Canvas afterwards replaces that total."
)
_UNKNOWN = N_("An essay question comes from an item bank, whose points Canvas does not give. Grade it in SpeedGrader.")
_UNREADABLE = N_("Canvas's Student Analysis report is not in the expected form.")


class NewQuiz(Quiz):
    def batches(
        self, students: Sequence[str], cursor: str | None, known: Mapping[str, dict[str, Any]]
    ) -> Iterator[Batch]:
        quiz = f"{self._api.new_quizzes}/{self._record['id']}"
        if cursor is None:
            # Only the CSV names each question: the JSON's item ids may be other than the quiz's.
            body = {"quiz_report": {"report_type": "student_analysis", "format": "csv"}}
            started = self._api.call("POST", f"{quiz}/reports", json=body)
            cursor = urljoin(quiz, started.get("progress_url") or started.get("progress", started)["url"])
            yield Batch([], cursor)
        progress = self._api.call("GET", cursor)
        if progress["workflow_state"] == "failed":
            raise LmsError(N_("Canvas could not make the Student Analysis report. Pull again."))
        if progress["workflow_state"] != "completed":
            yield Batch([], cursor, waiting=True)
            return
        report = self._api.download(urljoin(cursor, progress["results"]["url"]))
        items = self._api.rows(f"{quiz}/items", {})
        submissions = {str(row["user_id"]): row for row in self._api.rows(self._url, {})}
        try:
            header, latest = _latest_attempts(report)
            essays = _essays_by_column(header, list(latest.values()), items)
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
        return _Totals(self._api, self._record, self._points)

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


def _essays_by_column(header: list[str], rows: list[list[str]], items: list[dict[str, Any]]) -> dict[int, Item]:
    """The quiz's essay questions, by the first column of each.

    The report's ids are not the quiz's, so they are matched by prompt, and those that share one by their order.
    """
    listed = defaultdict(list)
    for item in sorted(items, key=lambda item: item.get("position") or 0):
        entry = item["entry"].get("entry", item["entry"])
        if entry.get("interaction_type_slug") == "essay":
            prompt = text_of_html(entry["item_body"])
            listed[_squeezed(prompt)].append(Item(str(item["id"]), prompt, float(item.get("points_possible") or 0)))
    reported = defaultdict(list)
    for at, name in enumerate(header):
        if name == "ItemID" and {row[at + 1] for row in rows} <= {"essay", ""}:
            reported[_squeezed(text_of_html(header[at + 2]))].append(at)
    essays: dict[int, Item] = {}
    for prompt, columns in reported.items():
        # With a further one from a bank, the order tells nothing.
        if len(columns) == len(listed[prompt]):
            essays |= {at: item for at, item in zip(columns, listed[prompt], strict=True) if item.points}
    return essays


def _work(user_id: str, header: list[str], row: list[str], essays: dict[int, Item], submission: dict[str, Any]) -> Work:
    if submission.get("excused"):
        return Work(user_id, hold=EXCUSED)
    # Each question has the columns ItemID, ItemType, its prompt, EarnedPoints and Status.
    starts = [at for at, name in enumerate(header) if name == "ItemID" and row[at + 1]]
    responses = []
    ours = 0.0
    rest = 0.0
    hold = None
    for number, at in enumerate(starts, 1):
        kind, answer, earned = row[at + 1 : at + 4]
        points = float(earned or 0)
        item = essays.get(at)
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
