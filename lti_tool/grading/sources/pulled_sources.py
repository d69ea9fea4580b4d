"""The teacher's side of a pull: choosing an assignment or quiz, and pulling again."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from operator import attrgetter
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.courses import Person
from lti_tool.db.database import get_or_create
from lti_tool.db.locks import lock
from lti_tool.db.sources import LmsPermissions, Source, SourceQuestion, Submission
from lti_tool.jobs import tasks
from lti_tool.lms.rubrics import Rubric
from lti_tool.lms.sources import Offer
from lti_tool.messages import Message


@dataclass(frozen=True)
class Choice:
    key: str
    title: str
    #: The `Offer.kind`. None for one that the LMS does not list now.
    kind: str | None
    pulled: bool
    refusal: Message | None = None
    place: str = ""
    due: datetime | None = None
    #: How many students have handed in, as far as the LMS or the last pull has told.
    handed_in: int | None = None
    #: The LMS's number for it, where nothing else tells it from another.
    number: str | None = None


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
    counted = select(Source.key, func.count()).join(Activity).where(Activity.course_id == course_id)
    counted = counted.join(Submission).where(Submission.hold.is_(None))
    counts = dict(db.execute(counted.group_by(Source.key)).all())
    listed = {offer.key: _choice(offer, offer.key in pulled, counts.get(offer.key)) for offer in offers}
    for key, title in pulled.items():
        if key in permissions.keys and key not in listed:
            listed[key] = Choice(key, title, None, pulled=True, handed_in=counts.get(key))
    return _told_apart(list(listed.values()))


def _choice(offer: Offer, pulled: bool, pulled_count: int | None) -> Choice:
    due = datetime.fromisoformat(offer.due) if offer.due else None
    handed_in = pulled_count if offer.handed_in is None else offer.handed_in
    return Choice(offer.key, offer.title, offer.kind, pulled, offer.refusal, offer.place, due, handed_in)


def _told_apart(listed: list[Choice]) -> list[Choice]:
    look_of = attrgetter("title", "kind", "place", "due")
    alike = Counter(map(look_of, listed))
    return [replace(one, number=one.key.rpartition("-")[2]) if alike[look_of(one)] > 1 else one for one in listed]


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


def lms_rubric(db: Session, activity: Activity) -> tuple[Question, Rubric] | None:
    """The question that the LMS grades by a rubric or scale, as of the last pull. Only an assignment has one."""
    for name in db.scalars(select(SourceQuestion).filter_by(activity_id=activity.id)):
        if name.question_id in activity.question_ids and (stored := (name.given or {}).get("rubric")):
            return db.get_one(Question, name.question_id), Rubric.from_json(stored)
    return None


def attempts(db: Session, activity: Activity) -> dict[str, dict[str, Any]]:
    """What was pulled of each student, by the id of the LMS's API."""
    pulled = select(Person, Submission.attempt).join(Submission).filter_by(activity_id=activity.id)
    return {person.api_id: attempt for person, attempt in db.execute(pulled)}
