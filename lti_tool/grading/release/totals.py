"""Adding up one student's marks, and wording the feedback that goes with the total."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

from lti_tool.db.activities import Activity
from lti_tool.db.sources import Submission
from lti_tool.grading.marking.grades import Marking, Scheme
from lti_tool.grading.release import parts
from lti_tool.grading.release.feedback import Phrasing

#: For one question: its id, its number as the student saw it, and the answer's marking if there is one.
_Line = tuple[int, str | None, Marking | None]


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
    #: Left out of a preview's seal: they are long, and the comment says all that they do.
    parts: list[dict[str, Any]] = field(repr=False)
    attempt: dict[str, Any] | None = None
    answers: dict[str, int] = field(default_factory=dict)
    rubric: dict[str, Any] | None = None


class Composer:
    """A class has few distinct combinations of marks, so each is worded once."""

    def __init__(self, activity: Activity) -> None:
        self._phrasing = Phrasing(activity.course.language)
        self._questions = {question.id: question for question in activity.questions}
        self._schemes = {question.id: Scheme(question) for question in activity.questions}
        self._has_rubric = any(question.has_rubric for question in activity.questions)
        self._part = cache(self._worded_part)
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

    def _numbers(self, submission: Submission | None, undealt: Container[int]) -> dict[int, str | None]:
        """By question id, the number under which the student saw each question that is still in the activity."""
        if submission:
            return {int(id_): label for id_, label in submission.numbers.items() if int(id_) in self._questions}
        dealt = [question_id for question_id in self._questions if question_id not in undealt]
        if len(dealt) < len(self._questions):
            # They were drawn at random, and a file does not keep their order.
            return dict.fromkeys(dealt)
        return {question_id: str(position) for position, question_id in enumerate(dealt, 1)}

    def _compose(self, lines: tuple[_Line, ...], rest: tuple[float, float] | None) -> Total:
        made = [self._part(*line) for line in lines]
        paragraphs = [paragraph for _, paragraph in made]
        if rest:
            paragraphs.append(self._phrasing.rest(*rest))
        stored = [part for part, _ in made]
        # The only question needs no name, unless its points are listed.
        plain = len(self._questions) == len(stored) == 1 and not rest and not self._has_rubric
        rest_points, rest_maximum = rest or (0, 0)
        return Total(
            points=round(rest_points + sum(part["points"] for part in stored), 2),
            maximum=round(rest_maximum + sum(part["maximum"] for part in stored), 2),
            comment=stored[0]["feedback"] if plain else "\n\n".join(paragraphs),
            parts=stored,
        )

    def _worded_part(self, question_id: int, label: str | None, marking: Marking | None) -> tuple[dict[str, Any], str]:
        """As it is stored, and as a paragraph of the comment."""
        question = self._questions[question_id]
        part = parts.part_of(question, self._schemes[question_id], marking, label)
        body = self._phrasing.body(part)
        return part.stored(body), f"{self._phrasing.heading(part, question.prompt)}\n{body}".rstrip()
