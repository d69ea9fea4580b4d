"""From an answer's marks to its grade. Nothing else adds up points."""

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Remark, Standing
from lti_tool.db.rubrics import Criterion, Mark, Section


class Marking(NamedTuple):
    """All that an answer's grade and feedback are made from."""

    #: In ascending order, one for each criterion that is decided.
    mark_ids: tuple[int, ...] = ()
    #: A share of the question's points, for this student alone.
    adjustment: float = 0.0
    comment: str = ""
    blank: bool = False


def markings(db: Session, *conditions: ColumnElement[bool]) -> dict[int, Marking]:
    """By id, for each answer that meets the conditions."""
    db.flush()
    connection = db.connection()
    answers = connection.execute(select(Answer.id, Answer.wording == "").where(*conditions)).all()
    given = mark_ids(db, *conditions)
    remarked = select(Answer.id, Remark.adjustment, Remark.comment).join(Remark).where(*conditions)
    remarks = {row.id: (row.adjustment, row.comment) for row in connection.execute(remarked.order_by(Remark.id))}
    found = {}
    for answer_id, blank in answers:
        adjustment, comment = remarks.get(answer_id, (0.0, ""))
        found[answer_id] = Marking(given.get(answer_id, ()), adjustment, comment, blank)
    return found


def mark_ids(db: Session, *conditions: ColumnElement[bool]) -> dict[int, tuple[int, ...]]:
    """By id, for the answers that meet the conditions and have any mark."""
    decided = select(Answer.id, Standing.mark_id).join(Standing).join(Criterion, Criterion.id == Standing.criterion_id)
    given = defaultdict(list)
    for answer_id, mark_id in db.connection().execute(decided.where(~Criterion.removed, *conditions)).all():
        given[answer_id].append(mark_id)
    return {answer_id: tuple(sorted(own)) for answer_id, own in given.items()}


class Scheme:
    """How one question's marks add up."""

    def __init__(self, question: Question) -> None:
        self._points = question.points
        self._criteria = question.criteria
        self._marks = question.marks
        self._shares = {mark.id: mark.share_of(question.points) for mark in self._marks}
        #: A rubric of mistakes alone has nothing to earn, so an answer starts with full points.
        self.starts_full = question.whole is None and all(mark.points <= 0 for mark in self._marks)

    def marks(self, marking: Marking) -> list[Mark]:
        """In the rubric's order."""
        return [mark for mark in self._marks if mark.id in marking.mark_ids]

    def is_complete(self, marking: Marking) -> bool:
        return len(self.marks(marking)) == len(self._criteria)

    def counted(self, marking: Marking) -> list[Mark]:
        """The marks that count: all but those that a section's cap leaves over."""
        marks = self.marks(marking)
        earned: defaultdict[Section, list[Mark]] = defaultdict(list)
        for mark in sorted(marks, key=lambda mark: -mark.points):
            if mark.criterion.section and mark.points > 0:
                earned[mark.criterion.section].append(mark)
        surplus = [mark for section, best_first in earned.items() for mark in best_first[section.most :]]
        return [mark for mark in marks if mark not in surplus]

    def points(self, marking: Marking) -> float:
        """Of the marks so far, if it is not complete."""
        share = self._sum(marking) + marking.adjustment
        held = min(1.0, max(0.0, share))
        return round(held * self._points, 2)

    def _sum(self, marking: Marking) -> float:
        # A blank has made no mistake, but earns nothing for that.
        start = 1.0 if self.starts_full and not marking.blank else 0.0
        return start + sum(self._shares[mark.id] for mark in self.counted(marking))
