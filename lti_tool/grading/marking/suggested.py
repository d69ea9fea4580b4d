"""Which stored suggestions count: those that were made for a criterion as it is worded now."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, false, or_, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import among
from lti_tool.db.rubrics import Criterion
from lti_tool.db.suggestions import Suggestion
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking.standing import Cell
from nlp.rubrics.types import Level


def levels(criterion: Criterion) -> tuple[Level, ...]:
    """What the engine looks for: a statement for each mark above the lowest. Of points it reads only the sign."""
    if criterion.is_whole:
        return ()
    found = []
    for mark in criterion.ladder[1:]:
        statement = mark.name.strip() or criterion.statement.strip() or "?"
        is_mistake = criterion.is_item and mark.points < 0
        found.append(Level(statement, -1 if is_mistake else 1))
    return tuple(found)


def statements(criterion: Criterion) -> str:
    """Changes when an item or a level is reworded. Empty for an answer as a whole."""
    if criterion.is_whole:
        return ""
    return fingerprint([(level.statement, level.points) for level in levels(criterion)])


def on(criterion: Criterion) -> ColumnElement[bool]:
    """Joins answers to their `Suggestion` on one criterion."""
    return (Suggestion.answer_id == Answer.id) & _counts(criterion)


def of_answers(db: Session, question: Question, answer_ids: Collection[int]) -> dict[Cell, Suggestion]:
    """By the answer's id and the criterion's."""
    counts = or_(false(), *map(_counts, question.criteria))
    theirs = select(Suggestion).where(among(Suggestion.answer_id, answer_ids), counts)
    rows = db.scalars(theirs.execution_options(populate_existing=True))
    return {(row.answer_id, row.criterion_id): row for row in rows}


def _counts(criterion: Criterion) -> ColumnElement[bool]:
    mark_stands = Suggestion.mark_id.is_(None) | Suggestion.mark_id.in_([mark.id for mark in criterion.marks])
    return (Suggestion.criterion_id == criterion.id) & (Suggestion.statements == statements(criterion)) & mark_stands
