"""Telling an LMS that wants to know when each student handed in, so that a later grade makes no work late."""

from collections.abc import Collection
from contextlib import suppress

from sqlalchemy import Select, false, func, select

from lti_tool.db.answers import HandIn
from lti_tool.db.courses import Person
from lti_tool.grading.delivery.delivery_turn import Turn
from lti_tool.grading.delivery.destinations import Destinations
from lti_tool.lms.errors import LmsError, StudentRefused, TransientError
from lti_tool.lms.families import ags_for
from lti_tool.lms.gradebook import about_one_student

#: Hand-ins that are loaded at once.
BATCH = 50


def report_all(turn: Turn, destinations: Destinations) -> None:
    # In a random order, so that those whose reports hang do not use up every turn.
    queue = _unreported(turn).order_by(func.random()).limit(BATCH)
    while batch := turn.db.scalars(queue.where(HandIn.person_id.not_in(turn.delayed))).all():
        for hand_in in batch:
            try:
                tell(destinations, turn.db.get_one(Person, hand_in.person_id), hand_in)
            except TransientError as error:
                turn.delay(hand_in.person_id, error)
            except LmsError:
                # It is tried again with the next hand-in, and before this student's grade.
                turn.skip(hand_in.person_id)
            else:
                hand_in.reported = True
                turn.advance()
                turn.run.commit()
            turn.check_time()


def unreported_of(turn: Turn, person_ids: Collection[int]) -> dict[int, HandIn]:
    theirs = _unreported(turn).where(HandIn.person_id.in_(person_ids))
    return {hand_in.person_id: hand_in for hand_in in turn.db.scalars(theirs)}


def tell(destinations: Destinations, student: Person, hand_in: HandIn) -> None:
    """Safe to repeat. If the student is refused, so is their grade, and the teacher sees why then."""
    with suppress(StudentRefused), about_one_student():
        destinations.column.report_hand_in(student.lms_id, hand_in.created_at)


def _unreported(turn: Turn) -> Select[HandIn]:
    unreported = select(HandIn).filter_by(activity_id=turn.activity.id, reported=False)
    wanted = ags_for(turn.activity.course.platform.family).takes_hand_ins
    return unreported if wanted else unreported.where(false())
