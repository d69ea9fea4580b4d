"""What a launch refers to: the platform that its login named, and the activity that it opened."""

from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.courses import Visit
from lti_tool.db.platforms import Platform


def platform(db: Session, platform_id: int) -> Platform:
    """It may have been removed since the login."""
    return db.get_one(Platform, platform_id)


def activity(db: Session, visit: Visit) -> Activity | None:
    """None while a teacher adds an activity, or picks one."""
    return db.get(Activity, visit.activity_id) if visit.activity_id else None
