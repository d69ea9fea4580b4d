"""Noticing what colleagues and workers have done to a question since a page was made."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.audits import Audit
from lti_tool.db.decisions import Decision, Reversal
from lti_tool.db.edits import Edit, EditReversal
from lti_tool.db.tasks import Task
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import rubrics


def pulse(db: Session, question: Question, task: Task | None) -> str:
    """Changes when the grading page would, and is cheap enough to ask for every few seconds."""
    newest = select(
        select(func.max(Decision.id)).where(Decision.question_id == question.id).scalar_subquery(),
        select(func.max(Reversal.id)).join(Decision).where(Decision.question_id == question.id).scalar_subquery(),
        select(func.max(Edit.id)).where(Edit.question_id == question.id).scalar_subquery(),
        select(func.max(EditReversal.id)).join(Edit).where(Edit.question_id == question.id).scalar_subquery(),
        select(func.count(Answer.id)).where(Answer.question_id == question.id, Answer.current).scalar_subquery(),
        select(func.max(Answer.id)).where(Answer.question_id == question.id).scalar_subquery(),
        select(func.max(Audit.id)).where(Audit.question_id == question.id, ~Audit.stopped).scalar_subquery(),
    )
    state = (
        tuple(db.execute(newest).one()),
        task and (task.state, task.done, task.due_at),
        rubrics.draft_of(question),
        question.preferences,
    )
    return fingerprint(state)
