"""Marks: named pairs of points and feedback. Grades refer to them, so editing one regrades all who have it."""

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.decisions import Decision
from lti_tool.db.rubrics import Criterion, Mark
from lti_tool.grading.marking.clashes import Grade
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms
from lti_tool.translations import catalogue
from nlp.types import Options

#: In characters. A name has to fit on a button.
MOST_NAME = 60
MOST_FEEDBACK = 2000


def touched(db: Session, question: Question) -> bool:
    """Whether a teacher has worded or used any of the question's marks."""
    used = db.scalar(select(exists().where(Decision.question_id == question.id)))
    worded = len(question.marks) != 2 or any(mark.feedback for mark in question.marks)
    return bool(used) or worded or question.has_rubric


def criterion_of(question: Question, criterion_id: int | None) -> Criterion:
    for criterion in question.criteria:
        if criterion.id == criterion_id:
            return criterion
    raise UserError(N_("That is no longer in the rubric."))


def whole_of(question: Question) -> Criterion:
    if question.whole is None:
        raise UserError(N_("This question is graded by its rubric. Change the marks there."))
    return question.whole


def of(question: Question, mark_id: int | None) -> Mark:
    for mark in question.marks:
        if mark.id == mark_id:
            return mark
    raise UserError(N_("This question has no such mark."))


def typed(question: Question, name: str, points: str, feedback: str) -> Grade:
    """What a teacher typed for a mark, checked."""
    return Grade(
        forms.text(name, MOST_NAME, missing=N_("Give the mark a name.")),
        forms.number(points, 0, question.points),
        forms.text(feedback, MOST_FEEDBACK),
    )


def reword(mark: Mark, wording: Grade) -> None:
    mark.name = wording.name
    mark.points = wording.points
    mark.feedback = wording.feedback


def scores(question: Question) -> dict[int, float]:
    """Each mark's share of the points, by its id."""
    return {mark.id: mark.points / question.points for mark in question.marks}


def passing(question: Question, options: Options) -> set[int]:
    """The ids of the marks that are a pass."""
    return {mark_id for mark_id, score in scores(question).items() if options.is_pass(score)}


def for_score(question: Question, score: float, language: str) -> Mark:
    """A mark for the whole answer, without feedback, for a score from 0 to 1. It is added if there is none."""
    grade = grade_for_score(question, score, language)
    whole = whole_of(question)
    for mark in whole.marks:
        if Grade.of(mark) == grade:
            return mark
    mark = Mark(name=grade.name, points=grade.points, feedback=grade.feedback)
    whole.all_marks.append(mark)
    return mark


def grade_for_score(question: Question, score: float, language: str) -> Grade:
    """How `for_score`'s mark is worded."""
    points = round(score * question.points, 2)
    for mark in whole_of(question).marks:
        if mark.points == points and not mark.feedback:
            return Grade.of(mark)
    return Grade(catalogue(language).gettext("From the file"), points, "")
