"""A student's way to her results on the LMS's own assignments and quizzes, which have no link of their own here."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.courses import Person
from lti_tool.db.releases import Delivery
from lti_tool.grading.release import columns, released, results
from lti_tool.jobs import tasks


def shown(db: Session, student: Person) -> list[Activity]:
    """The activities whose result she may see, the newest first."""
    return [activity for activity in _released(db, student) if results.deliveries_of(db, activity, student.id)]


def look_again(db: Session, student: Person) -> None:
    """Have a worker read her grades that the LMS was hiding, which a teacher may have posted there since."""
    for activity, delivery in _hidden(db, student).items():
        # A delivery that has no reading at today's maximum is read again.
        delivery.read_maximum = None
        columns.look_again(db, activity)


def is_looking(db: Session, student: Person) -> bool:
    unread = (activity for activity, delivery in _hidden(db, student).items() if delivery.read_maximum is None)
    return any(tasks.is_busy(db, tasks.Kind.DELIVER, activity.id) for activity in unread)


def _hidden(db: Session, student: Person) -> dict[Activity, Delivery]:
    latest = {activity: released.latest_of(db, activity, student.id) for activity in _released(db, student)}
    return {activity: delivery for activity, delivery in latest.items() if delivery and released.is_hidden(delivery)}


def _released(db: Session, student: Person) -> list[Activity]:
    hers = Activity.id.in_(select(Delivery.activity_id).filter_by(person_id=student.id))
    pulled = select(Activity).filter_by(course_id=student.course_id, pulled=True).where(hers)
    return list(db.scalars(pulled.order_by(Activity.id.desc())))
