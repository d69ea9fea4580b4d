"""What a class made of a question: how the marks fell, and the commonest wrong ideas. Never who wrote what."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.rubrics import Mark
from lti_tool.grading.marking import marks, standing
from lti_tool.grading.marking.engine_settings import options_of
from lti_tool.grading.people.visibility import Viewer

#: As many ideas, and wordings of each, as a teacher can show a class on one page.
MOST_IDEAS = 8
MOST_EXAMPLES = 3


@dataclass(frozen=True)
class Idea:
    """Similar answers that got the same mark, short of a pass."""

    mark: Mark
    students: int
    #: Its commonest wordings, each in its commonest spelling, and how many wrote them.
    examples: list[tuple[str, int]]


@dataclass(frozen=True)
class Insights:
    #: Each mark and how many have it, the highest first.
    marks: list[tuple[Mark, int]]
    graded: int
    ungraded: int
    passed: int
    blank: int
    #: How many of the grades are accepted suggestions.
    suggested: int
    ideas: list[Idea]

    @property
    def mean(self) -> float:
        return sum(mark.points * count for mark, count in self.marks) / self.graded


class Tally(NamedTuple):
    answers: int
    graded: int


class _Alike(NamedTuple):
    """Answers that agree in all these columns."""

    mark_id: int | None
    scope: int | None
    cluster: int | None
    wording: str
    text: str
    attached: str | None
    students: int


def tallies(db: Session, activity: Activity, viewer: Viewer) -> dict[int, Tally]:
    """By question id, for the questions that have answers."""
    question_ids = [question.id for question in activity.questions]
    counted = (
        select(Answer.question_id, func.count(), func.count().filter(standing.is_graded()))
        .where(Answer.question_id.in_(question_ids), Answer.current, viewer.sees(Answer.person_id))
        .group_by(Answer.question_id)
    )
    return {question_id: Tally(answers, graded) for question_id, answers, graded in db.execute(counted)}


def of(db: Session, question: Question, viewer: Viewer) -> Insights:
    rows = _commonest_first(db, question, viewer)
    passing = marks.passing(question, options_of(question))
    given: Counter[int | None] = Counter()
    for row in rows:
        given[row.mark_id] += row.students
    # The text of an answer with a picture or a file does not say what the student thought.
    readable = [row for row in rows if not row.attached]
    highest_first = sorted(question.marks, key=lambda mark: -mark.points)
    return Insights(
        marks=[(mark, given[mark.id]) for mark in highest_first],
        graded=given.total() - given[None],
        ungraded=given[None],
        passed=sum(given[mark_id] for mark_id in passing),
        blank=sum(row.students for row in readable if not row.text),
        suggested=sum(row.students for row in rows if row.scope == Scope.SUGGESTIONS),
        ideas=_wrong_ideas(question, readable, passing),
    )


def _commonest_first(db: Session, question: Question, viewer: Viewer) -> list[_Alike]:
    columns = (Standing.mark_id, Standing.scope, Answer.cluster, Answer.wording, Answer.text, Answer.attached)
    counted = (
        select(*columns, func.count())
        .outerjoin_from(Answer, Standing, standing.on(question.criteria[0]))
        .where(Answer.question_id == question.id, Answer.current, viewer.sees(Answer.person_id))
        .group_by(*columns)
        .order_by(func.count().desc(), func.min(Answer.id))
    )
    return list(map(_Alike._make, db.connection().execute(counted).all()))


def _wrong_ideas(question: Question, rows: Sequence[_Alike], passing: set[int]) -> list[Idea]:
    failing = {mark.id: mark for mark in question.marks if mark.id not in passing}
    coherent = {cluster["number"] for cluster in question.clusters if not cluster["misfits"]}
    wordings_by_idea: defaultdict[tuple[int, int | str | None], Counter[str]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    for row in rows:
        if row.text and row.mark_id in failing:
            spellings.setdefault(row.wording, row.text)
            # Misfits, and answers under the pass/fail pipeline, have only their wording in common.
            in_common = row.cluster if row.cluster in coherent else row.wording
            wordings_by_idea[row.mark_id, in_common][row.wording] += row.students

    commonest = sorted(wordings_by_idea.items(), key=lambda idea: -idea[1].total())
    ideas = []
    for (mark_id, _), wordings in commonest[:MOST_IDEAS]:
        examples = [(spellings[wording], students) for wording, students in wordings.most_common(MOST_EXAMPLES)]
        ideas.append(Idea(failing[mark_id], wordings.total(), examples))
    return ideas
