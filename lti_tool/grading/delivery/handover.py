"""One grade and its cell: whether writing it does no damage, and whether it has arrived."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.db.sources import SourceQuestion
from lti_tool.grading.delivery.destinations import Destination
from lti_tool.grading.release import released
from lti_tool.lms.errors import StudentRefused
from lti_tool.lms.gradebook import Grade, goes_by_question
from lti_tool.messages import N_, stored_message

#: New values for a delivery's columns.
Outcome = dict[str, Any]

_OTHER_COLUMN = N_("The gradebook column has another maximum than this grade was released for.")
_OTHER_POINTS = N_("The points of this assignment or quiz changed in the LMS. Pull again, then release.")
_OTHER_ROUTE = N_("This activity's grades now go to another place in the LMS. Release again.")
_OTHER_RUBRIC = N_("The rubric or scale changed in the LMS. Pull again, check the grades, then release.")
_STILL_OVERRIDDEN = N_("It was still overridden when the tool tried again.")
_SHOWS_ANOTHER = N_(
    "The LMS took the grade but shows another. It is probably overridden or adjusted in the "
    "gradebook: undo that there, then retry."
)


class Handover:
    def __init__(
        self, destination: Destination, delivery: Delivery, history: Sequence[Delivery], items: Mapping[int, str]
    ) -> None:
        """`history` holds the student's earlier deliveries, newest first, and `items` the LMS's name for a question."""
        self._destination = destination
        self._gradebook = destination.gradebook
        self.delivery = delivery
        self._history = history
        self._items = items
        self.user_id = destination.id_of(delivery.person)
        self.grade = self._grade_of(delivery)

    def without_writing(self, found: Grade) -> Outcome | None:
        """None if the grade is to be written over what was found."""
        if self._gradebook.shows(found, self.grade):
            return self._sent(found)
        return None if self._may_replace(found) else self._conflict(found)

    def after_a_change(self, found: Grade) -> Outcome:
        """For a write that the LMS refused, because the cell was no longer as it had been read."""
        return self._sent(found) if self._gradebook.shows(found, self.grade) else self._conflict(found)

    def after_writing(self, found: Grade) -> Outcome:
        if self._gradebook.shows(found, self.grade):
            return self._sent(found)
        conflict = self._conflict(found)
        if self.delivery.overwrite and conflict["found"]["overridden"]:
            return conflict | {"cause": stored_message(_STILL_OVERRIDDEN)}
        raise StudentRefused(_SHOWS_ANOTHER)

    def reread(self, found: Grade) -> Outcome:
        """What the cell of a settled delivery holds, now that the gradebook's maximum has changed."""
        reading = self._reading(found)
        if self.delivery.state != DeliveryState.SENT:
            reading["found"]["overridden"] = self._gradebook.overridden(self.user_id, found)
        return reading | {"column_maximum": self.delivery.column_maximum or self._destination.maximum}

    def misfit(self) -> StudentRefused | None:
        """How the gradebook differs from the one that this grade was released for."""
        if self.delivery.route != self._destination.route:
            return StudentRefused(_OTHER_ROUTE)
        if not self._fits_the_rubric():
            return StudentRefused(_OTHER_RUBRIC)
        allowed = [None, self.delivery.column_maximum]
        if not (self._destination.original and goes_by_question(self.delivery.attempt)):
            allowed.append(self.delivery.maximum)
        if self._destination.maximum not in allowed:
            return StudentRefused(_OTHER_POINTS if self._destination.original else _OTHER_COLUMN)
        return None

    def _fits_the_rubric(self) -> bool:
        rubric = self._destination.rubric
        if self.delivery.rubric:
            return rubric is not None and rubric.seal == self.delivery.rubric["seal"]
        return rubric is None or not rubric.is_strict

    def _sent(self, found: Grade) -> Outcome:
        arrived = {"state": DeliveryState.SENT, "cause": None, "column_maximum": self._destination.maximum}
        return arrived | self._reading(found)

    def _conflict(self, found: Grade) -> Outcome:
        reading = self._reading(found)
        reading["found"]["overridden"] = self._gradebook.overridden(self.user_id, found)
        return reading | {"state": DeliveryState.CONFLICT, "overwrite": False, "cause": None}

    def _reading(self, found: Grade) -> Outcome:
        cell = self._in_column(found).cell() | {"hidden": found.hidden, "obscure": found.obscure}
        return {"found": cell, "read_maximum": self._destination.maximum}

    def _in_column(self, found: Grade) -> Grade:
        """In today's points. A result may still be out of the maximum that the column had when it was given."""
        maximum = self._destination.maximum
        if maximum is None or maximum == found.maximum or self._destination.original:
            return found
        for ours in (self.delivery, *self._history):
            # Such an LMS repeats the tool's score, and has left its points as they were.
            if ours.posted and ours.column_maximum and found.same_points(self._as_written(ours)):
                return replace(found, points=self._as_written(ours).points, maximum=maximum)
        return found.scaled_to(maximum)

    def _may_replace(self, found: Grade) -> bool:
        """Whether the LMS holds nothing but the tool's own work, or exactly what the teacher agreed to replace."""
        delivery = self.delivery
        if delivery.overwrite and self._is_agreed_to(found, delivery.found or {}):
            return True
        if self._gradebook.holds(found, self.grade):
            return True
        for earlier in self._history:
            sent = earlier.state == DeliveryState.SENT
            if (sent or earlier.posted) and self._is_left_by(found, earlier):
                return True
            if sent:
                # Anything else, an emptied cell too, is someone's change to the last grade that arrived. But a
                # new attempt starts afresh.
                return earlier.attempt != delivery.attempt and found.untouched
        return found.untouched

    def _is_agreed_to(self, found: Grade, shown: dict[str, Any]) -> bool:
        cell = self._in_column(found).cell()
        if cell.items() <= shown.items():
            return True
        if not shown.get("overridden") or found.comment not in ("", shown["comment"]):
            return False
        # Lifting an override brings back the points that the tool last sent, but not its feedback.
        ours = (self._as_written(one) for one in (self.delivery, *self._history) if one.posted)
        return found.points is None or any(map(found.same_points, ours))

    def _is_left_by(self, found: Grade, earlier: Delivery) -> bool:
        """A change of the maximum since then may have kept the grade's percentage, or its points."""
        written = self._as_written(earlier)
        forms = (self._grade_of(earlier), written, replace(written, maximum=found.maximum))
        return any(self._gradebook.holds(found, form) for form in forms)

    def _as_written(self, delivery: Delivery) -> Grade:
        return self._grade_of(delivery).scaled_to(delivery.column_maximum or delivery.maximum)

    def _grade_of(self, delivery: Delivery) -> Grade:
        parts = {
            self._items[part["question_id"]]: (part["points"], part["feedback"])
            for part in delivery.parts
            if part["question_id"] in self._items
        }
        grade = Grade(delivery.points, delivery.maximum, delivery.comment, parts, delivery.attempt or {})
        return replace(grade, fillings=released.fillings_in(delivery.rubric))


def handovers(db: Session, destination: Destination, batch: Sequence[Delivery]) -> list[Handover]:
    """For deliveries of one activity."""
    activity_id = batch[0].activity_id
    named = select(SourceQuestion.question_id, SourceQuestion.item_id).filter_by(activity_id=activity_id)
    items = dict(db.execute(named).all())
    theirs = select(Delivery).filter_by(activity_id=activity_id, route=destination.route).order_by(Delivery.id.desc())
    theirs = theirs.where(Delivery.person_id.in_([delivery.person_id for delivery in batch]))
    history = defaultdict(list)
    for earlier in db.scalars(theirs.where(Delivery.state != DeliveryState.WAITING)):
        history[earlier.person_id].append(earlier)
    return [Handover(destination, delivery, history[delivery.person_id], items) for delivery in batch]
