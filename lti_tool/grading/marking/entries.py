"""Answers as the grading reads them: each with its standing and its suggestion on one criterion."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from sqlalchemy import ColumnElement, func, null, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.rubrics import Criterion
from lti_tool.db.suggestions import Suggestion
from lti_tool.grading.marking import standing, suggested
from lti_tool.grading.people.visibility import Viewer
from nlp.rubrics.types import Span

K = TypeVar("K")


class Entry(NamedTuple):
    """An answer, with its standing and its suggestion on one criterion."""

    id: int
    person_id: int
    text: str
    wording: str
    changed: bool
    late: bool
    attached: str | None
    #: Among whole answers or, for an item or levels, among the passages.
    cluster: int | None
    subcluster: int | None
    typicality: float | None

    mark_id: int | None
    scope: int | None
    #: Who graded it, if that was not the viewer.
    colleague_id: int | None

    #: These are described in `Suggestion`. `sure` is None until the engine has judged the answer.
    suggested_mark_id: int | None
    probability: float | None
    sure: bool | None
    reason: str | None
    rank: int | None
    nearest: str | None
    start: int | None
    end: int | None

    @property
    def passage(self) -> Span | None:
        return None if self.start is None or self.end is None else (self.start, self.end)

    @property
    def excerpt(self) -> str:
        """Its passage, or all its text if it has none."""
        return self.text[self.start : self.end]

    @property
    def certainty(self) -> float:
        """From 0 for a toss-up to 1."""
        return 0.0 if self.probability is None else abs(2 * self.probability - 1)

    @property
    def by_a_teacher(self) -> bool:
        """Whether it has a mark that is more than an accepted suggestion."""
        return (self.scope or 0) > Scope.SUGGESTIONS


#: A question's current answers on each of its criteria, in the rubric's order.
Sheet = dict[Criterion, list[Entry]]
_OF_THE_ANSWER = [
    getattr(Answer, name) for name in ("id", "person_id", "text", "wording", "changed", "late", "attached")
]
_SUGGESTED = [
    getattr(Suggestion, name)
    for name in ("mark_id", "probability", "sure", "reason", "rank", "nearest", "start", "end")
]


def read_entries(db: Session, viewer: Viewer, criterion: Criterion, *conditions: ColumnElement[bool]) -> list[Entry]:
    as_a_whole = (Answer.cluster, Answer.subcluster, Answer.typicality)
    place = as_a_whole if criterion.is_whole else (Suggestion.cluster, Suggestion.subcluster, null())
    decided = (Standing.mark_id, Standing.scope, func.nullif(Standing.grader_id, viewer.id))
    query = (
        select(*_OF_THE_ANSWER, *place, *decided, *_SUGGESTED)
        .outerjoin_from(Answer, Standing, standing.on(criterion))
        .outerjoin(Suggestion, suggested.on(criterion))
        .where(viewer.sees(Answer.person_id), *conditions)
    )
    return list(map(Entry._make, db.connection().execute(query.order_by(Answer.id)).all()))


def read_sheet(db: Session, question: Question, viewer: Viewer) -> Sheet:
    current = (Answer.question_id == question.id) & Answer.current
    return {criterion: read_entries(db, viewer, criterion, current) for criterion in question.criteria}


def split(entries: Iterable[Entry], key: Callable[[Entry], K]) -> dict[K, list[Entry]]:
    parts = defaultdict(list)
    for entry in entries:
        parts[key(entry)].append(entry)
    return parts
