"""The teacher's side of a pull: choosing an assignment or quiz, pulling again, and choosing where grades go."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.courses import Person
from lti_tool.db.database import get_or_create
from lti_tool.db.locks import lock
from lti_tool.db.sources import LmsPermissions, Source
from lti_tool.jobs import tasks
from lti_tool.lms.sources import Offer
from lti_tool.messages import N_, Message, UserError


@dataclass(frozen=True)
class Choice:
    key: str
    title: str
    #: The `Offer.kind`. None for one that the LMS does not list now.
    kind: str | None
    pulled: bool
    refusal: Message | None = None


def of(db: Session, activity: Activity) -> Source | None:
    return db.scalar(select(Source).filter_by(activity_id=activity.id)) if activity.pulled else None


def pulled_keys(db: Session, course_id: int) -> set[str]:
    return set(db.scalars(select(Source.key).join(Activity).where(Activity.course_id == course_id)))


def choices(db: Session, course_id: int, permissions: LmsPermissions | None, *, pullable: bool) -> list[Choice]:
    """What the picker lists: the LMS's offers while they are `pullable`, and whatever was pulled before."""
    if permissions is None:
        return []
    titles = select(Source.key, Activity.title).join(Activity).where(Activity.course_id == course_id)
    pulled = dict(db.execute(titles.order_by(Activity.id)).all())
    offers = [Offer(**offer) for offer in permissions.offers] if pullable else []
    listed = {
        offer.key: Choice(offer.key, offer.title, offer.kind, offer.key in pulled, offer.refusal) for offer in offers
    }
    for key, title in pulled.items():
        if key in permissions.keys and key not in listed:
            listed[key] = Choice(key, title, None, pulled=True)
    return list(listed.values())


def choose(db: Session, staff: Person, choice: Choice) -> Activity:
    """The course's one activity for this choice, with a pull on its way if the LMS still lists it."""
    fresh = {"title": choice.title, "pulled": True}
    activity = get_or_create(db, Activity, fresh, course_id=staff.course_id, link_id=f"source-{choice.key}")
    source = get_or_create(db, Source, {"key": choice.key}, activity_id=activity.id)
    if choice.kind:
        pull_again(db, source, staff)
    return activity


def pull_again(db: Session, source: Source, staff: Person) -> None:
    lock(db, source)
    source.puller_id = staff.id
    if not tasks.is_busy(db, tasks.Kind.PULL, source.activity_id):
        source.cursor = None
    tasks.request(db, tasks.Kind.PULL, source.activity_id)


def use_own_column(activity: Activity, source: Source) -> None:
    """The way round an original that cannot be written to."""
    if activity.anonymous or not source.obstacle:
        raise UserError(N_("This activity's grades cannot go to a column of their own."))
    source.diverted = True
