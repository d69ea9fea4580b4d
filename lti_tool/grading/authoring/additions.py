"""Adding an activity to a course once, however often that is asked for."""

from collections.abc import Callable

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.courses import Course
from lti_tool.db.locks import lock
from lti_tool.grading.release import columns


def add_once(
    db: Session, course: Course, uuid: str, create: Callable[[], Activity], column_choice: str | None
) -> tuple[Activity, float]:
    """The activity with this uuid, made if there is none, and the maximum of its gradebook column."""
    lock(db, course)
    if activity := db.scalar(select(Activity).filter_by(course_id=course.id, uuid=uuid)):
        return activity, columns.fit_of(db, activity).maximum or activity.points
    activity = create()
    activity.uuid = uuid
    return activity, columns.order(db, activity, column_choice)
