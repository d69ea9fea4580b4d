"""The students' names, for pages that say whose answers a change concerns."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.courses import Person
from lti_tool.grading.people.visibility import Viewer


def names(db: Session, activity: Activity, viewer: Viewer) -> dict[int, str]:
    """By person id."""
    people = db.scalars(select(Person).where(Person.course_id == activity.course_id, viewer.sees(Person.id)))
    return {person.id: activity.name_of(person) for person in people}
