"""The worker's side of a release. Each grade is read, written if that does no damage, and read back."""

import time
from contextlib import suppress
from typing import Any

from sqlalchemy import select, update

from lti_tool.db.activities import Activity
from lti_tool.db.answers import HandIn
from lti_tool.db.courses import Person
from lti_tool.db.database import changed
from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.grading.runs import Run
from lti_tool.lms.ags import find_or_create_column
from lti_tool.lms.errors import LmsError, PassingFault, StudentRefused
from lti_tool.lms.families import ags_for
from lti_tool.lms.gradebook import Grade, Gradebook
from lti_tool.messages import N_

#: Seconds that one activity keeps the worker before other courses get their turn.
TURN = 5
#: Passing faults on one student before the teacher is asked to retry.
MOST_ATTEMPTS = 30


def deliver(run: Run) -> None:
    db = run.db
    activity = db.get_one(Activity, run.subject_id)
    waiting = {"activity_id": activity.id, "state": DeliveryState.WAITING}
    # One student whom the LMS keeps choking on goes to the back, and holds up nobody.
    following = select(Delivery).filter_by(**waiting).order_by(Delivery.attempts, Delivery.id).limit(1)
    unreported = select(HandIn).filter_by(activity_id=activity.id, reported=False).order_by(HandIn.id).limit(1)
    takes_hand_ins = ags_for(activity.course.platform.family).takes_hand_ins
    end = time.monotonic() + TURN
    try:
        gradebook = _gradebook(run, activity)
        while time.monotonic() < end:
            # Hand-ins go first: one that is reported after its grade would erase it.
            if takes_hand_ins and (hand_in := db.scalar(unreported)):
                _report(run, gradebook, hand_in)
            elif delivery := db.scalar(following):
                _attempt(run, gradebook, delivery)
            else:
                return
            run.commit()
            run.advanced = True
    except PassingFault:
        raise
    except LmsError as error:
        db.execute(update(Delivery).filter_by(**waiting).values(state=DeliveryState.FAILED, cause=error.message))
        run.commit()
        raise
    run.unfinished = True


def _gradebook(run: Run, activity: Activity) -> Gradebook:
    course = activity.course
    if course.platform.removed:
        raise LmsError(N_("This LMS is no longer registered."))
    connection = run.tool.connection(course.platform)
    if not activity.column_url:
        if not course.columns_url:
            raise LmsError(N_("The LMS does not let the tool send grades. Ask its administrator to allow that."))
        activity.column_url = find_or_create_column(
            connection, course.columns_url, activity.link_id, activity.uuid, activity.title, activity.points
        )
        run.commit()
    return ags_for(course.platform.family)(connection, activity.column_url)


def _report(run: Run, gradebook: Gradebook, hand_in: HandIn) -> None:
    # If the student's grade is refused too, the teacher sees why then.
    with suppress(StudentRefused):
        gradebook.report_hand_in(run.db.get_one(Person, hand_in.person_id).lms_id, hand_in.created_at)
    hand_in.reported = True


def _attempt(run: Run, gradebook: Gradebook, delivery: Delivery) -> None:
    try:
        _send(run, gradebook, delivery)
    except StudentRefused as error:
        _set(run, delivery, state=DeliveryState.FAILED, cause=error.message)
    except PassingFault as error:
        state = DeliveryState.WAITING if delivery.attempts + 1 < MOST_ATTEMPTS else DeliveryState.FAILED
        _set(run, delivery, state=state, cause=error.message, attempts=delivery.attempts + 1)
        run.commit()
        raise


def _send(run: Run, gradebook: Gradebook, delivery: Delivery) -> None:
    user_id, grade = delivery.person.lms_id, _grade(delivery)
    found = gradebook.read(user_id)
    if not gradebook.shows(found, grade):
        if not _may_replace(run, gradebook, delivery, found):
            cell = {"points": found.points, "maximum": found.maximum, "comment": found.comment}
            _set(run, delivery, state=DeliveryState.CONFLICT, found=cell, overwrite=False, cause=None)
            return
        if not _set(run, delivery, posted=True):
            return
        run.commit()
        gradebook.write(user_id, grade, found)
        if not gradebook.shows(gradebook.read(user_id), grade):
            raise StudentRefused(
                N_(
                    "The LMS took the grade but shows another. It is probably overridden or adjusted in the "
                    "gradebook: undo that there, then retry."
                )
            )
    # True also of a delivery that a later release replaced meanwhile.
    run.db.execute(update(Delivery).filter_by(id=delivery.id).values(state=DeliveryState.SENT, cause=None))


def _may_replace(run: Run, gradebook: Gradebook, delivery: Delivery, found: Grade) -> bool:
    """Whether the LMS holds nothing but the tool's own work, or exactly what the teacher agreed to replace."""
    if delivery.overwrite and found == Grade(**(delivery.found or {})):
        return True
    earlier = select(Delivery).filter_by(activity_id=delivery.activity_id, person_id=delivery.person_id)
    for other in run.db.scalars(earlier.where(Delivery.id < delivery.id).order_by(Delivery.id.desc())):
        sent = other.state == DeliveryState.SENT
        if (sent or other.posted) and gradebook.shows(found, _grade(other)):
            return True
        if sent:
            # Anything else, an emptied cell too, is someone's change to the last grade that arrived.
            return False
    return found.points is None and not found.comment


def _set(run: Run, delivery: Delivery, **values: Any) -> bool:
    """Update the delivery, unless a later release has replaced it."""
    still_waiting = changed(
        run.db, update(Delivery).filter_by(id=delivery.id, state=DeliveryState.WAITING).values(values)
    )
    run.db.expire(delivery)
    return still_waiting


def _grade(delivery: Delivery) -> Grade:
    return Grade(delivery.points, delivery.maximum, delivery.comment)
