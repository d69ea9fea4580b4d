"""The teacher's side of a pull: choosing an assignment or quiz, pulling again, and choosing where grades go."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.courses import Person
from lti_tool.db.database import get_or_create, lock
from lti_tool.db.sources import Source
from lti_tool.grading import tasks
from lti_tool.lms.sources import Offer
from lti_tool.messages import N_, UserError


def of(db: Session, activity: Activity) -> Source | None:
    return db.scalar(select(Source).filter_by(activity_id=activity.id)) if activity.pulled else None


def pulled_keys(db: Session, course_id: int) -> set[str]:
    return set(db.scalars(select(Source.key).join(Activity).where(Activity.course_id == course_id)))


def choose(db: Session, staff: Person, offer: Offer) -> Activity:
    """The course's one activity for this offer, with a pull on its way."""
    fresh = {"title": offer.title, "pulled": True}
    activity = get_or_create(db, Activity, fresh, course_id=staff.course_id, link_id=f"source-{offer.key}")
    pull_again(db, get_or_create(db, Source, {"key": offer.key}, activity_id=activity.id), staff)
    return activity


def pull_again(db: Session, source: Source, staff: Person) -> None:
    lock(db, source)
    source.puller_id = staff.id
    task = tasks.find(db, tasks.Kind.PULL, source.activity_id)
    if task is None or not task.busy:
        source.cursor = None
    tasks.request(db, tasks.Kind.PULL, source.activity_id)


def use_own_column(activity: Activity, source: Source) -> None:
    """The way round an original that cannot be written to."""
    if activity.anonymous or not source.obstacle:
        raise UserError(N_("This activity's grades cannot go to a column of their own."))
    source.diverted = True
