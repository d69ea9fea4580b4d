"""Graded examples: answers from an earlier term that the teacher chose to have a question learn from."""

from datetime import datetime

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import insert_new
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.examples import Example
from lti_tool.db.rubrics import Criterion, CriterionKind, Mark
from lti_tool.files.limits import MAX_ANSWER_CHARS
from lti_tool.grading.marking import standing
from lti_tool.grading.people.visibility import Viewer

#: From one earlier question. Every analysis reads them all, so the rarest wordings of a huge class are left out.
MOST = 2000
#: The model learns nothing from its own accepted suggestions.
_BY_A_TEACHER = Standing.scope != Scope.SUGGESTIONS


def examples_of(db: Session, question: Question) -> list[tuple[str, float]]:
    """Each example's text, and its score from 0 to 1 as the original is graded today."""
    graded = (
        select(Answer.text, Mark.points / Question.points)
        .join(Example, Example.answer_id == Answer.id)
        .join(Standing)
        .join(Mark, Mark.id == Standing.mark_id)
        .join(Mark.criterion)
        .join(Question, Question.id == Answer.question_id)
        .where(Example.question_id == question.id, Answer.attached.is_(None), _BY_A_TEACHER)
        .where(Criterion.kind == CriterionKind.WHOLE, ~Criterion.removed)
    )
    return [(text, score) for text, score in db.execute(graded.order_by(Answer.id))]


def adopt(db: Session, question: Question, original: Question, teacher: Viewer, seen_until: datetime | None) -> None:
    """Take one answer per wording and mark. Of those that came after `seen_until`, only the ones that she graded."""
    graded = select(func.min(Answer.id)).join(Standing, standing.on(original.whole))
    graded = graded.where(
        Answer.question_id == original.id,
        Answer.current,
        Answer.wording != "",
        Answer.attached.is_(None),
        func.length(Answer.text) <= MAX_ANSWER_CHARS,
        _BY_A_TEACHER,
        teacher.sees(Answer.person_id),
    )
    if seen_until:
        graded = graded.where((Answer.created_at <= seen_until) | (Standing.grader_id == teacher.id))
    commonest = graded.group_by(Answer.wording, Standing.mark_id).order_by(func.count().desc(), func.min(Answer.id))
    rows = [{"question_id": question.id, "answer_id": id_} for id_ in db.scalars(commonest.limit(MOST))]
    insert_new(db, Example, rows)


def drop(db: Session, question: Question) -> None:
    db.execute(delete(Example).filter_by(question_id=question.id))


def counts(db: Session, activity: Activity) -> dict[int, int]:
    """By question id, for the questions that have any."""
    counted = select(Example.question_id, func.count()).join(Question).filter_by(activity_id=activity.id)
    return dict(db.execute(counted.group_by(Example.question_id)).all())
