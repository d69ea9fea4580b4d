"""Filling in an LMS's rubric from an answer's marks, and telling when a grade does not fit its rubric or scale."""

from dataclasses import replace

from lti_tool.db.activities import Question
from lti_tool.grading.marking.grades import Marking, Scheme
from lti_tool.grading.release.totals import Total
from lti_tool.lms.rubrics import ROUNDING, Filling, Row, Rubric
from lti_tool.messages import N_

OTHER_RUBRIC = N_("Their marks are not levels of the LMS's rubric, from which the LMS works out the grade.")
OFF_THE_SCALE = N_("The LMS takes only the steps of its scale. Give a mark with a step's points, and no adjustment.")
_OTHER_SUM = N_(
    "The LMS adds up its rubric's rows, and would come to another grade. Take away what is not one of those rows: "
    "an adjustment, a section's cap, or a criterion that was added here."
)


class Filler:
    def __init__(self, question: Question, rubric: Rubric) -> None:
        self.question = question
        self._rubric = rubric
        self._seal = rubric.seal
        self._scheme = Scheme(question)

    @property
    def lacks_rows(self) -> bool:
        """Whether some row of the LMS's is no criterion here."""
        here = {criterion.lms_id for criterion in self.question.criteria}
        return not self._rubric.scale and any(row.id not in here for row in self._rubric.rows)

    def fill(self, total: Total, marking: Marking) -> Total | str:
        """The total with the rubric filled in, or the reason why the LMS cannot be given it."""
        rubric = self._rubric
        factor = rubric.points / self.question.points
        points = self._scheme.points(marking) * factor
        if rubric.scale:
            if not rubric.is_strict:
                return total
            return replace(total, rubric=self._frozen({})) if rubric.rows[0].takes(points) else OFF_THE_SCALE
        fillings = {row.id: filling for row in rubric.rows if (filling := self._filling(row, marking))}
        if rubric.binding:
            if len(fillings) < len(rubric.rows):
                return OTHER_RUBRIC
            earned = max(0.0, sum(filling.points for filling in fillings.values()))
            if abs(earned - points) > ROUNDING * max(1.0, factor):
                return _OTHER_SUM
        return replace(total, rubric=self._frozen(fillings))

    def _filling(self, row: Row, marking: Marking) -> Filling | None:
        """A mark of her own stands for a level that has the same points."""
        mark = next((mark for mark in self._scheme.marks(marking) if mark.criterion.lms_id == row.id), None)
        if mark is None:
            return None
        points = mark.share_of(self.question.points) * self._rubric.points
        if not row.takes(points):
            return None
        if level := row.level_at(points, mark.lms_id):
            return Filling(level.id, level.points, mark.feedback)
        return Filling(None, round(points, 2), mark.feedback)

    def _frozen(self, fillings: dict[str, Filling]) -> dict[str, object]:
        return {"seal": self._seal, "fillings": {row_id: list(filling) for row_id, filling in fillings.items()}}
