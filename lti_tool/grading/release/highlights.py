"""Where in an answer the points that it was given stand."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.suggestions import Suggestion
from lti_tool.grading.marking import suggested
from lti_tool.grading.release.parts import Line

Span = tuple[int, int]
#: Below this the model did not find the point, and its passage is only a guess.
_FOUND = 0.5


def spans(db: Session, question: Question, answer_id: int, lines: Sequence[Line]) -> dict[int, Span]:
    """By criterion id. An item that was reworded since its line was made has none: its passage is for the new words."""
    statements = {criterion.id: criterion.statement for criterion in question.criteria}
    given = {line.criterion_id: line.statement for line in lines if line.is_in_the_answer}
    if not given:
        return {}
    found = {}
    for (_, criterion_id), suggestion in suggested.of_answers(db, question, [answer_id]).items():
        same_item = given.get(criterion_id) == statements[criterion_id]
        if same_item and (suggestion.probability or 0) >= _FOUND and (span := _span(suggestion)):
            found[criterion_id] = span
    return found


def likeliest(db: Session, question: Question, answer_id: int, criterion_id: int) -> Span | None:
    """The words that bear most on a criterion, whether or not they make its point."""
    suggestion = suggested.of_answers(db, question, [answer_id]).get((answer_id, criterion_id))
    return _span(suggestion) if suggestion else None


def _span(suggestion: Suggestion) -> Span | None:
    if suggestion.start is None or suggestion.end is None:
        return None
    return suggestion.start, suggestion.end
