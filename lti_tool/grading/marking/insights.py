"""What a class made of a question: how the marks fell, and where it lost points. Never who wrote what."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.rubrics import Criterion, Mark
from lti_tool.grading.marking import grades, ideas, lookalikes, progress
from lti_tool.grading.marking.engine_settings import options_of
from lti_tool.grading.marking.entries import Entry, Sheet, read_sheet, split
from lti_tool.grading.people.visibility import Viewer
from nlp.reading.wording import wording_of

#: As many as a teacher can show a class on one page.
MOST_IDEAS = 5


class Share(NamedTuple):
    """The answers that have one mark."""

    mark: Mark
    students: int
    #: Out of those that are decided on its criterion.
    share: float
    #: Passages that show it, for an item or a level.
    examples: list[str]


class Loss(NamedTuple):
    """The answers that got one mark for the whole, short of the best."""

    mark: Mark
    students: int
    share: float
    ideas: list[ideas.Idea]
    #: How many of them are blank, or say that they don't know.
    gave_up: int


@dataclass(frozen=True)
class Insights:
    #: The points of each answer that is graded on every criterion.
    totals: list[float]
    ungraded: int
    passed: int
    blank: int
    #: How many answers have a mark that is an accepted suggestion.
    suggested: int
    #: For each criterion that has any decision, its marks, the highest first.
    shares: dict[Criterion, list[Share]]
    #: Both with the commonest first.
    losses: list[Loss]
    mistakes: list[Share]
    lookalikes: list[lookalikes.Pair]

    @property
    def mean(self) -> float:
        return fmean(self.totals)

    @property
    def points_made(self) -> list[Share]:
        """The items that earn points, the least often made first."""
        made = [shares[0] for criterion, shares in self.shares.items() if criterion.is_item]
        return sorted((one for one in made if one.mark.points >= 0), key=lambda one: one.share)


def of(db: Session, question: Question, viewer: Viewer) -> Insights:
    sheet = read_sheet(db, question, viewer)
    answers = sheet[question.criteria[0]]
    totals = _totals(db, question, viewer)
    options = options_of(question)
    accepted = {entry.id for own in sheet.values() for entry in own if entry.mark_id and not entry.by_a_teacher}
    shares = {criterion: found for criterion, own in sheet.items() if (found := _shares(criterion, own))}
    mistakes = [own[0] for criterion, own in shares.items() if criterion.is_item and criterion.has.points < 0]
    return Insights(
        totals=totals,
        ungraded=len(answers) - len(totals),
        passed=sum(options.is_pass(total / question.points) for total in totals),
        blank=sum(not entry.wording for entry in answers),
        suggested=len(accepted),
        shares=shares,
        losses=_losses(question, sheet),
        mistakes=sorted(mistakes, key=lambda mistake: -mistake.students),
        lookalikes=lookalikes.graded_differently(sheet),
    )


def _totals(db: Session, question: Question, viewer: Viewer) -> list[float]:
    scheme = grades.Scheme(question)
    theirs = progress.seen(question, viewer)
    totals = []
    for marking, students in Counter(grades.markings(db, theirs).values()).items():
        if scheme.is_complete(marking):
            totals += [scheme.points(marking)] * students
    return totals


def _shares(criterion: Criterion, entries: list[Entry]) -> list[Share]:
    """An item's first is that of having it."""
    decided = [entry for entry in entries if entry.mark_id]
    if not decided:
        return []
    by_mark = split(decided, lambda entry: entry.mark_id)
    shares = []
    for mark in reversed(criterion.ladder):
        holders = by_mark.get(mark.id, [])
        shares.append(Share(mark, len(holders), len(holders) / len(decided), _clearest_passages(holders)))
    return shares


def _clearest_passages(entries: list[Entry]) -> list[str]:
    """Those that the teacher has confirmed come first."""
    shown = sorted(
        (entry for entry in entries if entry.passage),
        key=lambda entry: (entry.by_a_teacher, entry.probability or 0),
        reverse=True,
    )
    passages: dict[str, str] = {}
    for entry in shown:
        passages.setdefault(wording_of(entry.excerpt), entry.excerpt)
        if len(passages) == ideas.MOST_EXAMPLES:
            break
    return list(passages.values())


def _losses(question: Question, sheet: Sheet) -> list[Loss]:
    """A mark is the teacher's own name for what went wrong, so all who have it are counted together."""
    if question.whole is None:
        return []
    decided = [entry for entry in sheet[question.whole] if entry.mark_id]
    by_mark = split(decided, lambda entry: entry.mark_id)
    best = max(mark.points for mark in question.whole.marks)
    sorter = ideas.Sorter(question)
    losses = []
    for mark in question.whole.marks:
        holders = by_mark.get(mark.id, [])
        if mark.points == best or not holders:
            continue
        # The text of an answer with a picture or a file does not say what the student thought.
        readable = [entry for entry in holders if not entry.attached]
        giving_up = set(filter(sorter.gives_up, {entry.wording for entry in readable}))
        attempts = [entry for entry in readable if entry.wording not in giving_up]
        found = sorter.ideas(attempts)[:MOST_IDEAS]
        losses.append(Loss(mark, len(holders), len(holders) / len(decided), found, len(readable) - len(attempts)))
    return sorted(losses, key=lambda loss: -loss.students)
