"""One question's share of a grade, line by line. A release freezes it, so a student sees no later change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

from lti_tool.db.activities import Question
from lti_tool.db.rubrics import Criterion, Mark
from lti_tool.grading.marking.grades import Marking, Scheme


class Verdict(StrEnum):
    """What a mark says of an answer. The values are stored."""

    WHOLE = "whole"
    LEVEL = "level"
    MADE = "made"
    MISSED = "missed"
    MISTAKE = "mistake"
    AVOIDED = "avoided"
    #: In a section of which only the best few count: a point beyond those, made or not.
    SURPLUS = "surplus"
    UNNEEDED = "unneeded"


class Line(NamedTuple):
    """One criterion's mark, as it is worded for the student."""

    #: None in a part that was released before questions had criteria. It stands for the answer as a whole.
    criterion_id: int | None
    mark_id: int | None
    verdict: str
    statement: str
    #: The mark's name, for a criterion with levels. The names of other marks are the teacher's own.
    level: str
    points: float
    #: The most that this criterion gives.
    most: float
    feedback: str

    @property
    def is_told(self) -> bool:
        """A mistake that she did not make, or a point that she did not need, is no news unless it has feedback."""
        return self.verdict not in (Verdict.AVOIDED, Verdict.UNNEEDED) or bool(self.feedback)

    @property
    def is_in_the_answer(self) -> bool:
        found = self.verdict in (Verdict.MADE, Verdict.SURPLUS, Verdict.MISTAKE)
        return found or (self.verdict == Verdict.LEVEL and self.points != 0)

    @property
    def could_gain(self) -> bool:
        return self.points < self.most and self.verdict not in (Verdict.SURPLUS, Verdict.UNNEEDED)


@dataclass(frozen=True)
class Part:
    question_id: int
    points: float
    maximum: float
    #: Empty where there was no answer.
    lines: tuple[Line, ...] = ()
    #: In points.
    adjustment: float = 0.0
    comment: str = ""
    #: The number under which the student saw the question, if that is known.
    number: str | None = None

    @property
    def itemised(self) -> bool:
        return any(line.verdict != Verdict.WHOLE for line in self.lines)

    def line_on(self, criterion: Criterion) -> Line | None:
        ids = (criterion.id, None) if criterion.is_whole else (criterion.id,)
        return next((line for line in self.lines if line.criterion_id in ids), None)

    def stored(self, feedback: str) -> dict[str, Any]:
        """An entry of `Delivery.parts`. `feedback` is all of it in words."""
        return vars(self) | {"lines": [line._asdict() for line in self.lines], "feedback": feedback}


def part_of(question: Question, scheme: Scheme, marking: Marking | None, number: str | None = None) -> Part:
    """With no marking, for a missing answer."""
    if marking is None:
        return Part(question.id, 0.0, question.points, number=number)
    counted = scheme.counted(marking)
    lines = tuple(_line(question, mark, counted) for mark in scheme.marks(marking))
    adjustment = round(marking.adjustment * question.points, 2)
    return Part(question.id, scheme.points(marking), question.points, lines, adjustment, marking.comment, number)


def read(stored: Sequence[Mapping[str, Any]], answers: Mapping[str, int]) -> list[Part]:
    """From a delivery's `parts` and `answers`."""
    return [_read(entry, answered=str(entry["question_id"]) in answers) for entry in stored]


def gist(parts: Sequence[Part]) -> dict[int, object]:
    """What the teacher gave and wrote, whatever the language, numbering and order in which the tool puts it."""
    found: dict[int, object] = {}
    for part in parts:
        said = sorted((line.statement, line.level, line.points, line.feedback) for line in part.lines)
        found[part.question_id] = (part.points, part.maximum, said, part.adjustment, part.comment)
    return found


def _read(entry: Mapping[str, Any], *, answered: bool) -> Part:
    part = Part(entry["question_id"], entry["points"], entry["maximum"])
    if "lines" in entry:
        lines = tuple(Line(**line) for line in entry["lines"])
        return replace(
            part, lines=lines, adjustment=entry["adjustment"], comment=entry["comment"], number=entry["number"]
        )
    whole = Line(None, None, Verdict.WHOLE, "", "", part.points, part.maximum, entry["feedback"])
    return replace(part, lines=(whole,)) if answered else part


def _line(question: Question, mark: Mark, counted: Sequence[Mark]) -> Line:
    criterion = mark.criterion
    most = question.points if criterion.is_whole else max(other.points for other in criterion.marks)
    verdict = _verdict(mark, most, counted)
    level = "" if criterion.is_whole else mark.name
    return Line(criterion.id, mark.id, verdict, criterion.statement, level, mark.points, most, mark.feedback)


def _verdict(mark: Mark, most: float, counted: Sequence[Mark]) -> Verdict:
    criterion = mark.criterion
    if criterion.is_whole:
        return Verdict.WHOLE
    if mark not in counted:
        return Verdict.SURPLUS
    if not criterion.is_item:
        return Verdict.LEVEL
    if criterion.has.points < 0:
        return Verdict.MISTAKE if mark is criterion.has else Verdict.AVOIDED
    if mark is criterion.has:
        return Verdict.MADE
    section = criterion.section
    as_good = [other for other in counted if other.criterion.section is section and other.points >= most]
    return Verdict.UNNEEDED if section and len(as_good) >= section.most else Verdict.MISSED
