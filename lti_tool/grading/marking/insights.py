"""What a class made of a question: how the marks fell, and the commonest wrong ideas. Never who wrote what."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Mark, Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope
from lti_tool.grading.marking.engine_settings import options_of
from lti_tool.grading.people.visibility import Viewer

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


def of(db: Session, question: Question, viewer: Viewer) -> Insights:
    alike = (Answer.mark_id, Answer.scope, Answer.cluster, Answer.wording, Answer.text, Answer.attached)
    counted = select(*alike, func.count()).where(
        Answer.question_id == question.id, Answer.current, viewer.sees(Answer.person_id)
    )
    rows = db.connection().execute(counted.group_by(*alike).order_by(func.count().desc(), func.min(Answer.id))).all()
    marks, threshold = {mark.id: mark for mark in question.marks}, options_of(question).pass_threshold
    passing = {mark.id for mark in question.marks if round(mark.points / question.points, 9) >= threshold}
    coherent = {cluster["number"] for cluster in question.clusters if not cluster["misfits"]}

    given: Counter[int | None] = Counter()
    ideas: defaultdict[tuple[int, int | str | None], Counter[str]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    blank = suggested = 0
    for mark_id, scope, cluster, wording, text, attached, count in rows:
        given[mark_id] += count
        suggested += count if scope == Scope.SUGGESTIONS else 0
        if attached:
            # Its text does not say what the student thought.
            continue
        if not text:
            blank += count
        elif mark_id in marks and mark_id not in passing:
            spellings.setdefault(wording, text)
            # Misfits, and answers under the pass/fail pipeline, have only their wording in common.
            ideas[mark_id, cluster if cluster in coherent else wording][wording] += count
    commonest = sorted(ideas.items(), key=lambda idea: -idea[1].total())[:MOST_IDEAS]
    return Insights(
        marks=[(mark, given[mark.id]) for mark in sorted(question.marks, key=lambda mark: -mark.points)],
        graded=given.total() - given[None],
        ungraded=given[None],
        passed=sum(given[mark_id] for mark_id in passing),
        blank=blank,
        suggested=suggested,
        ideas=[
            Idea(marks[mark_id], wordings.total(), [(spellings[w], n) for w, n in wordings.most_common(MOST_EXAMPLES)])
            for (mark_id, _), wordings in commonest
        ],
    )
