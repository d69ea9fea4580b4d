"""Asking the LMS what a member of staff may grade, and whom. She sees no pulled work before it has answered."""

from dataclasses import asdict
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lti_tool.db.base import now
from lti_tool.db.courses import Person, Reach, Visit
from lti_tool.db.database import get_or_create, insert_new
from lti_tool.db.sources import Clearance, Source
from lti_tool.grading import credentials, roster, sources, visits
from lti_tool.grading.runs import Run
from lti_tool.lms.errors import LmsError, PassingFault

#: An answer this much older than a launch serves it while the new one is on its way.
GRACE = timedelta(minutes=15)


def of(db: Session, visit: Visit) -> Clearance | None:
    since = visit.expires_at - visits.LIFETIME - GRACE
    return db.scalar(select(Clearance).where(Clearance.person_id == visit.person_id, Clearance.checked_at > since))


def covers(db: Session, visit: Visit) -> bool:
    """Whether the visit's activity may be shown."""
    key = db.scalar(select(Source.key).filter_by(activity_id=visit.activity_id))
    if key is None:
        return True
    clearance = of(db, visit)
    return clearance is not None and key in clearance.keys


def check(run: Run) -> None:
    """A reach holds for a whole course, so hers is what all the course's pulled activities allow."""
    db = run.db
    staff = db.get_one(Person, run.subject_id)
    pulled = sources.pulled_keys(db, staff.course_id)
    try:
        catalogue = credentials.catalogue_for(run.tool, db, staff)
        offers = catalogue.offers()
        keys = [offer.key for offer in offers if offer.key in pulled]
        students = catalogue.reach(keys)
    except PassingFault:
        raise
    except LmsError:
        db.execute(delete(Clearance).filter_by(person_id=staff.id))
        run.commit()
        raise
    staff.limited = students is not None
    db.execute(delete(Reach).filter_by(staff_id=staff.id))
    people = roster.people_for(db, staff.course_id, students or [])
    insert_new(db, Reach, [{"staff_id": staff.id, "student_id": person_id} for person_id in people.values()])
    values = {"checked_at": now(), "offers": [asdict(offer) for offer in offers], "keys": keys}
    clearance = get_or_create(db, Clearance, values, person_id=staff.id)
    for name, value in values.items():
        setattr(clearance, name, value)
