"""An activity's uploads and takings, by the ids that a page sends. Those of another activity are not found."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Upload
from lti_tool.db.takings import Taking, TakingState
from lti_tool.grading.sources import takings


def upload(db: Session, activity: Activity, upload_id: int) -> Upload | None:
    return db.scalar(select(Upload).filter_by(id=upload_id, activity_id=activity.id))


def taking(db: Session, activity: Activity, taking_id: int) -> Taking | None:
    return db.scalar(select(Taking).filter_by(id=taking_id, activity_id=activity.id))


def already_taken(db: Session, activity: Activity, upload_id: int) -> Taking | None:
    """The upload's taking, if another request has done it or is at it."""
    found = takings.of_upload(db, activity, upload_id)
    if found and (found.state == TakingState.TAKEN or takings.is_alive(found)):
        return found
    return None
