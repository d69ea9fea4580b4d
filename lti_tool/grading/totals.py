"""Adding up one student's marks, and wording the feedback that goes with the total."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from typing import Any

from lti_tool.db.activities import Activity
from lti_tool.db.sources import Submission
from lti_tool.translations import catalogue, number

#: For one question: its id, its number as the student saw it, the mark's id, and whether the mark was a suggested one.
_Line = tuple[int, str, int | None, bool]


@dataclass(frozen=True)
class Total:
    """One student's grade for the whole activity, in the terms of `Delivery`."""

    points: float
    maximum: float
    comment: str
    parts: list[dict[str, Any]]
    attempt: dict[str, Any] | None = None


class Composer:
    """A class has few distinct combinations of marks, so each is worded once."""

    def __init__(self, activity: Activity) -> None:
        self._language = activity.course.language
        self._questions = {question.id: question for question in activity.questions}
        self._marks = {mark.id: mark for question in activity.questions for mark in question.marks}
        self._made: dict[object, Total] = {}

    def total(
        self, given: Mapping[int, tuple[int | None, bool]], submission: Submission | None, undealt: Container[int]
    ) -> Total:
        """`given` holds the end of a `_Line` by question id. Only the questions that were dealt count."""
        dealt = (question_id for question_id in self._questions if question_id not in undealt)
        numbers, rest = {question_id: str(position) for position, question_id in enumerate(dealt, 1)}, None
        if submission:
            numbers = {int(question_id): label for question_id, label in submission.numbers.items()}
            rest = (submission.rest_points or 0, submission.rest_maximum) if submission.rest_maximum else None
        lines = tuple((id_, label, *given.get(id_, (None, False))) for id_, label in numbers.items())
        if (lines, rest) not in self._made:
            self._made[lines, rest] = self._compose(lines, rest)
        total = self._made[lines, rest]
        return replace(total, attempt=submission.attempt) if submission else total

    def _compose(self, lines: tuple[_Line, ...], rest: tuple[float, float] | None) -> Total:
        gettext = catalogue(self._language).gettext
        parts: list[dict[str, Any]] = []
        worded = []
        for question_id, label, mark_id, suggested in lines:
            mark, maximum = self._marks.get(mark_id or 0), self._questions[question_id].points
            points, feedback = (mark.points, mark.feedback) if mark else (0.0, gettext("No answer."))
            part = {"question_id": question_id, "points": points, "maximum": maximum, "feedback": feedback}
            parts.append(part | {"suggested": suggested})
            values = self._figures(points, maximum) | {"number": label}
            heading = gettext("Question %(number)s (%(points)s/%(maximum)s)") % values
            worded.append(f"{heading}: {feedback}" if feedback else heading)
        if rest:
            worded.append(gettext("Other questions (%(points)s/%(maximum)s)") % self._figures(*rest))
        points, maximum = rest or (0, 0)
        return Total(
            round(points + sum(part["points"] for part in parts), 2),
            round(maximum + sum(part["maximum"] for part in parts), 2),
            "\n".join(worded) if len(worded) > 1 else parts[0]["feedback"],
            parts,
        )

    def _figures(self, points: float, maximum: float) -> dict[str, str]:
        return {"points": number(points, self._language), "maximum": number(maximum, self._language)}
