"""Whether the gradebook counts in the activity's points, and the teacher's choice where it does not.

Pages read what a worker last saw. Before it sends anything, the worker looks again: see `delivery.destinations`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import get_or_create
from lti_tool.db.files import Undealt
from lti_tool.db.locks import lock
from lti_tool.db.releases import Delivery, DeliveryState, GradebookColumn
from lti_tool.db.tasks import TaskState
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.release import released
from lti_tool.grading.sources import pulled_sources
from lti_tool.jobs import tasks
from lti_tool.lms.families import ags_for
from lti_tool.lms.gradebook import goes_by_question
from lti_tool.messages import N_, Message, UserError

#: What she can do about a column with another maximum: change it, or have the grades scaled to it.
RESIZE = "resize"
SCALE = "scale"
#: The maximum on offer for an activity whose grades she would rather have as percentages.
PERCENT = 100.0


@dataclass(frozen=True)
class Fit:
    #: What the activity is worth, and its column's maximum where that is known.
    points: float
    maximum: float | None = None
    #: She chose to keep another maximum.
    scaled: bool = False
    #: She chose to change it, and a worker is about to.
    resizing: bool = False
    cause: Message | None = None
    #: Grades go to the assignment or quiz that was pulled, and to no column of the tool's.
    original: bool = False
    #: The `Source.route`.
    route: int = 0

    def takes_total(self, attempt: dict[str, Any] | None) -> bool:
        """Whether the gradebook is given this work's total, and not points by question."""
        return not (self.original and goes_by_question(attempt))

    @property
    def differs(self) -> bool:
        return self.maximum not in (None, self.points)

    @property
    def undecided(self) -> bool:
        return self.differs and not self.scaled and not self.resizing

    @property
    def target(self) -> float:
        """The maximum that the gradebook will have when a grade that is released now arrives."""
        return self.maximum if self.scaled and self.maximum else self.points

    @property
    def seal(self) -> str:
        return f"{self.maximum}>{self.points}"


class Undecided(UserError):
    """The LMS cannot add a column out of the activity's points, and the teacher has not said what to do."""

    def __init__(self, points: float, nearest: float) -> None:
        super().__init__(N_("Choose the maximum of the gradebook column."))
        self.points = points
        self.nearest = nearest


def order(db: Session, activity: Activity, choice: str | None) -> float:
    """The maximum to ask the LMS for, with an activity that is being added."""
    # One that starts from a file has no points yet.
    points = activity.points or PERCENT
    maximum = ags_for(activity.course.platform.family).column_maximum(points)
    if maximum != points and choice not in (RESIZE, SCALE):
        raise Undecided(points, maximum)
    scaled_from = None
    if maximum != points and choice == SCALE:
        maximum = PERCENT
        scaled_from = points
    db.add(GradebookColumn(activity_id=activity.id, maximum=maximum, scaled_from=scaled_from))
    return maximum


def of(db: Session, activity: Activity) -> GradebookColumn | None:
    return db.scalar(select(GradebookColumn).filter_by(activity_id=activity.id))


def fit_of(db: Session, activity: Activity) -> Fit:
    source = pulled_sources.of(db, activity)
    if source and not source.own_column:
        return Fit(source.points, original=True, route=source.route)
    points = source.points if source and source.points else _worth(db, activity)
    route = source.route if source else 0
    column = of(db, activity)
    if column is None:
        return Fit(points, route=route)
    resizing = column.resize_to == points
    scaled = column.scaled_from == points and column.maximum != points
    return Fit(points, column.maximum, scaled, resizing, column.cause, route=route)


def choose(db: Session, activity: Activity, viewer: Viewer, choice: str, seal: str) -> None:
    """Settle the difference that the page showed with `seal`, and send on the grades that were waiting for that."""
    viewer.check_sees_everyone()
    lock(db, activity)
    fit = fit_of(db, activity)
    if not fit.differs:
        return
    if seal != fit.seal or choice not in (RESIZE, SCALE):
        raise UserError(N_("The points or the gradebook column changed since you opened this page. Look again."))
    column = get_or_create(db, GradebookColumn, activity_id=activity.id)
    column.resize_to = fit.points if choice == RESIZE else None
    column.scaled_from = fit.points if choice == SCALE else None
    column.cause = None
    target = fit.points if choice == RESIZE else fit.maximum
    on_their_way = update(Delivery).filter_by(activity_id=activity.id).where(released.is_latest(activity))
    for_another_maximum = Delivery.column_maximum.is_distinct_from(fit.maximum)
    stopped = on_their_way.filter_by(state=DeliveryState.FAILED).where(for_another_maximum)
    db.execute(released.sent_again(stopped, viewer))
    db.execute(on_their_way.filter_by(state=DeliveryState.WAITING).values(column_maximum=target))
    tasks.request(db, tasks.Kind.DELIVER, activity.id)


def look_again(db: Session, activity: Activity) -> None:
    """Have a worker read the column, which may have been changed in the LMS. A failed run keeps its cause."""
    task = tasks.find(db, tasks.Kind.DELIVER, activity.id)
    if task is None or task.state == TaskState.DONE:
        tasks.request(db, tasks.Kind.DELIVER, activity.id)


def may_erase_feedback(db: Session, activity: Activity, person_ids: Iterable[int]) -> bool:
    """Whether a release to these students could replace feedback that the LMS does not let the tool see."""
    platform = activity.course.platform
    if platform.encrypted_secret or not ags_for(platform.family).hides_bare_feedback:
        return False
    if activity.pulled and not activity.column_url:
        return False
    arrived = select(Delivery.person_id).filter_by(activity_id=activity.id, state=DeliveryState.SENT)
    return not set(db.scalars(arrived)).issuperset(person_ids)


def _worth(db: Session, activity: Activity) -> float:
    """The most that a student can get. Where a quiz drew its questions at random, that is less than all of them."""
    question_ids = activity.question_ids
    undealt = select(func.sum(Question.points)).join(Undealt).where(Question.id.in_(question_ids))
    spared = db.scalars(undealt.group_by(Undealt.person_id)).all()
    students = select(func.count(Answer.person_id.distinct()))
    answered = students.where(Answer.current, Answer.question_id.in_(question_ids))
    if not spared or len(spared) < db.scalars(answered).one():
        return activity.points
    return round(activity.points - min(spared), 2)
