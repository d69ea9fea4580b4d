"""Marks: named pairs of points and feedback. Grades refer to them, so editing one regrades all who have it."""

from hashlib import blake2s

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Mark, Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Decision
from lti_tool.grading import forms
from lti_tool.grading.reach import Viewer
from lti_tool.messages import N_, UserError
from lti_tool.translations import catalogue

MOST_FEEDBACK = 2000


def first_marks(points: float, language: str) -> list[Mark]:
    gettext = catalogue(language).gettext
    return [Mark(name=gettext("Correct"), points=points), Mark(name=gettext("Incorrect"), points=0)]


def touched(db: Session, question: Question) -> bool:
    """Whether a teacher has worded or used any of the question's marks."""
    used = db.scalar(select(exists().where(Decision.question_id == question.id)))
    return bool(used) or len(question.marks) != 2 or any(mark.feedback for mark in question.marks)


def of(question: Question, mark_id: int | None) -> Mark:
    for mark in question.marks:
        if mark.id == mark_id:
            return mark
    raise UserError(N_("This question has no such mark."))


def save(question: Question, mark_id: int | None, name: str, points: str, feedback: str) -> Mark:
    """Edit a mark, or add one when there is no id."""
    values = (
        forms.text(name, 60, missing=N_("Give the mark a name.")),
        forms.number(points, 0, question.points),
        forms.text(feedback, MOST_FEEDBACK),
    )
    if mark_id is None:
        question.marks.append(mark := Mark())
    else:
        mark = of(question, mark_id)
    mark.name, mark.points, mark.feedback = values
    return mark


def seal(mark: Mark) -> str:
    return blake2s(repr((mark.name, float(mark.points), mark.feedback)).encode(), digest_size=8).hexdigest()


def check_edit(db: Session, mark: Mark, editor: Viewer, seen: str | None) -> None:
    """Refuse an edit that would overwrite a colleague's, or regrade students whom the editor may not grade."""
    if seen and seen != seal(mark):
        raise UserError(
            N_("Someone has just changed this mark to “%(name)s”: %(feedback)s Save again to replace it."),
            name=mark.name,
            feedback=mark.feedback,
        )
    beyond = exists().where(Answer.mark_id == mark.id, Answer.current, ~editor.sees(Answer.person_id))
    if editor.limited and db.scalar(select(beyond)):
        raise UserError(N_("Students outside your groups have this mark, so you cannot edit it. Add a new one."))


def holders(db: Session, question: Question) -> dict[int | None, int]:
    """How many students have each mark, by its id."""
    counts = select(Answer.mark_id, func.count()).where(Answer.mark_id.in_([mark.id for mark in question.marks]))
    return dict(db.execute(counts.where(Answer.current).group_by(Answer.mark_id)).all())


def scores(question: Question) -> dict[int, float]:
    """Each mark's share of the points, by its id."""
    return {mark.id: mark.points / question.points for mark in question.marks}


def delete(db: Session, question: Question, mark_id: int | None) -> None:
    mark = of(question, mark_id)
    if db.scalar(select(exists().where(Decision.question_id == question.id, Decision.mark_id == mark.id))):
        raise UserError(N_("This mark has been given, so it stays in the history. You can still edit it."))
    question.marks.remove(mark)


def for_score(question: Question, score: float, language: str) -> Mark:
    """A mark without feedback for a score from 0 to 1, added if the question has none."""
    points = round(score * question.points, 2)
    for mark in question.marks:
        if mark.points == points and not mark.feedback:
            return mark
    question.marks.append(mark := Mark(name=catalogue(language).gettext("From the file"), points=points, feedback=""))
    return mark
