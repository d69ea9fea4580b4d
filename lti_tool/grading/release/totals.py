"""Adding up one student's marks, and wording the feedback that goes with the total."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from lti_tool.db.activities import Activity
from lti_tool.db.sources import Submission
from lti_tool.grading.marking.grades import Marking, Scheme
from lti_tool.translations import catalogue, number

#: For one question: its id, its number as the student saw it, and the answer's marking if there is one.
_Line = tuple[int, str, Marking | None]


class Given(NamedTuple):
    """An answer with its marks."""

    answer_id: int | None = None
    marking: Marking | None = None


_NO_ANSWER = Given()


@dataclass(frozen=True)
class Total:
    """One student's grade for the whole activity, in the terms of `Delivery`."""

    points: float
    maximum: float
    comment: str
    parts: list[dict[str, Any]]
    attempt: dict[str, Any] | None = None
    answers: dict[str, int] = field(default_factory=dict)


class Composer:
    """A class has few distinct combinations of marks, so each is worded once."""

    def __init__(self, activity: Activity) -> None:
        self._language = activity.course.language
        self._questions = {question.id: question for question in activity.questions}
        self._schemes = {question.id: Scheme(question) for question in activity.questions}
        self._made: dict[object, Total] = {}

    def is_complete(self, given: Mapping[int, Given]) -> bool:
        """Whether each of a student's answers has a mark on every criterion."""
        markings = ((self._schemes[question_id], answer.marking) for question_id, answer in given.items())
        return all(marking is not None and scheme.is_complete(marking) for scheme, marking in markings)

    def total(self, given: Mapping[int, Given], submission: Submission | None, undealt: Container[int]) -> Total:
        """`given` is by question id. Only the questions that were dealt count."""
        lines = []
        for question_id, label in self._numbers(submission, undealt).items():
            answer = given.get(question_id, _NO_ANSWER)
            lines.append((question_id, label, answer.marking))
        rest = None
        if submission and submission.rest_maximum:
            rest = (submission.rest_points or 0, submission.rest_maximum)
        combination = (tuple(lines), rest)
        if combination not in self._made:
            self._made[combination] = self._compose(*combination)
        answers = {str(question_id): answer.answer_id for question_id, answer in given.items() if answer.answer_id}
        return replace(self._made[combination], attempt=submission.attempt if submission else None, answers=answers)

    def _numbers(self, submission: Submission | None, undealt: Container[int]) -> dict[int, str]:
        """By question id, the number under which the student saw each question that is still in the activity."""
        if submission:
            return {int(id_): label for id_, label in submission.numbers.items() if int(id_) in self._questions}
        dealt = (question_id for question_id in self._questions if question_id not in undealt)
        return {question_id: str(position) for position, question_id in enumerate(dealt, 1)}

    def _compose(self, lines: tuple[_Line, ...], rest: tuple[float, float] | None) -> Total:
        gettext = catalogue(self._language).gettext
        parts: list[dict[str, Any]] = []
        worded = []
        for question_id, label, marking in lines:
            scheme = self._schemes[question_id]
            points = scheme.points(marking) if marking else 0.0
            feedback = scheme.feedback(marking) if marking else gettext("No answer.")
            maximum = self._questions[question_id].points
            parts.append({"question_id": question_id, "points": points, "maximum": maximum, "feedback": feedback})
            values = self._figures(points, maximum) | {"number": label}
            heading = gettext("Question %(number)s (%(points)s/%(maximum)s)") % values
            worded.append(f"{heading}: {feedback}" if feedback else heading)
        if rest:
            worded.append(gettext("Other questions (%(points)s/%(maximum)s)") % self._figures(*rest))
        rest_points, rest_maximum = rest or (0, 0)
        only_question = len(parts) == 1 and not rest
        return Total(
            points=round(rest_points + sum(part["points"] for part in parts), 2),
            maximum=round(rest_maximum + sum(part["maximum"] for part in parts), 2),
            comment=parts[0]["feedback"] if only_question else "\n".join(worded),
            parts=parts,
        )

    def _figures(self, points: float, maximum: float) -> dict[str, str]:
        return {"points": number(points, self._language), "maximum": number(maximum, self._language)}
