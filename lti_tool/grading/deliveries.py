"""The worker's side of a release. Each grade is read, written if that does no damage, and read back."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import joinedload

from lti_tool.db.activities import Activity
from lti_tool.db.answers import HandIn
from lti_tool.db.courses import Person
from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.db.sources import SourceQuestion
from lti_tool.grading import credentials, sources
from lti_tool.grading.runs import Run
from lti_tool.lms.ags import AgsGradebook, find_or_create_column
from lti_tool.lms.claims import PROVISIONAL
from lti_tool.lms.errors import LmsError, PassingFault, StudentRefused
from lti_tool.lms.families import ags_for
from lti_tool.lms.gradebook import Grade, Gradebook
from lti_tool.messages import N_

#: Seconds that one activity keeps the worker before other courses get their turn.
TURN = 5
#: Deliveries that share two commits.
BATCH = 50
#: Passing faults on one student before the teacher is asked to retry.
MOST_ATTEMPTS = 30

_STATE = select(Delivery.state).where(Delivery.id == bindparam("id"))


def deliver(run: Run) -> None:
    db = run.db
    activity = db.get_one(Activity, run.subject_id)
    waiting = {"activity_id": activity.id, "state": DeliveryState.WAITING}
    # One student whom the LMS keeps choking on goes to the back, and holds up nobody.
    following = select(Delivery).filter_by(**waiting).order_by(Delivery.attempts, Delivery.id).limit(BATCH)
    following = following.options(joinedload(Delivery.person)).execution_options(populate_existing=True)
    unreported = select(HandIn).filter_by(activity_id=activity.id, reported=False).order_by(HandIn.id).limit(1)
    takes_hand_ins = ags_for(activity.course.platform.family).takes_hand_ins
    courier = _Courier(run, activity)
    while courier.has_time():
        # A fault in sending with one person's rights says nothing about another's.
        affected = dict(waiting)
        try:
            # Hand-ins go first: one that is reported after its grade would erase it.
            if takes_hand_ins and (hand_in := db.scalar(unreported)):
                courier.report(hand_in)
            elif batch := db.scalars(following).all():
                sender_id = affected["sender_id"] = batch[0].sender_id
                courier.send([delivery for delivery in batch if delivery.sender_id == sender_id])
            else:
                return
        except PassingFault:
            raise
        except LmsError as error:
            db.execute(update(Delivery).filter_by(**affected).values(state=DeliveryState.FAILED, cause=error.message))
            run.commit()
            run.unfinished = db.scalar(following.limit(1)) is not None
            raise
    run.unfinished = True


class _Courier:
    """One turn's work for one activity."""

    def __init__(self, run: Run, activity: Activity) -> None:
        self._run, self._db, self._activity = run, run.db, activity
        self._source = sources.of(run.db, activity)
        self._to_original = self._source is not None and not self._source.own_column
        named = select(SourceQuestion.question_id, SourceQuestion.item_id).filter_by(activity_id=activity.id)
        self._items = dict(run.db.execute(named).all())
        self._originals: dict[int | None, Gradebook] = {}
        self._written: set[int] = set()
        self._end = float("inf")

    def has_time(self) -> bool:
        return time.monotonic() < self._end

    def report(self, hand_in: HandIn) -> None:
        # If the student's grade is refused too, the teacher sees why then.
        with suppress(StudentRefused):
            self._column.report_hand_in(self._db.get_one(Person, hand_in.person_id).lms_id, hand_in.created_at)
        hand_in.reported = True
        self._advance()
        self._run.commit()

    def send(self, batch: Sequence[Delivery]) -> None:
        """No lock is held while the LMS is spoken to. If the worker dies, the next one reads what had arrived."""
        db, gradebook = self._db, self._gradebook(batch[0].sender_id)
        history: defaultdict[int, list[Delivery]] = defaultdict(list)
        theirs = select(Delivery).filter_by(activity_id=self._activity.id).order_by(Delivery.id.desc())
        theirs = theirs.where(Delivery.person_id.in_([d.person_id for d in batch]))
        for earlier in db.scalars(theirs.where(Delivery.state != DeliveryState.WAITING)):
            history[earlier.person_id].append(earlier)
        first_time = {delivery.id for delivery in batch if not delivery.posted}
        db.execute(update(Delivery).where(Delivery.id.in_(first_time)).values(posted=True))
        self._run.commit()

        outcomes: dict[int, dict[str, Any] | None] = {}
        try:
            for delivery in batch:
                try:
                    outcomes[delivery.id] = self._send(gradebook, delivery, history[delivery.person_id])
                except StudentRefused as error:
                    outcomes[delivery.id] = {"state": DeliveryState.FAILED, "cause": error.message}
                except PassingFault as error:
                    attempts = delivery.attempts + 1
                    state = DeliveryState.WAITING if attempts < MOST_ATTEMPTS else DeliveryState.FAILED
                    outcomes[delivery.id] = {"state": state, "cause": error.message, "attempts": attempts}
                    raise
                self._advance()
                if not self.has_time():
                    break
        finally:
            self._record(outcomes, first_time - self._written)

    def _send(self, gradebook: Gradebook, delivery: Delivery, history: list[Delivery]) -> dict[str, Any] | None:
        """What to record, or None if the LMS now shows the grade."""
        person, grade = delivery.person, self._grade(delivery)
        user_id = person.api_id if self._to_original or person.lms_id.startswith(PROVISIONAL) else person.lms_id
        found = gradebook.read(user_id, grade)
        if gradebook.shows(found, grade):
            return None
        if not self._may_replace(gradebook, delivery, history, found):
            return {"state": DeliveryState.CONFLICT, "found": found.cell(), "overwrite": False, "cause": None}
        if self._db.connection().scalar(_STATE, {"id": delivery.id}) != DeliveryState.WAITING:
            return {"state": DeliveryState.REPLACED}
        self._written.add(delivery.id)
        gradebook.write(user_id, grade, found)
        if not gradebook.shows(gradebook.read(user_id, grade), grade):
            raise StudentRefused(
                N_(
                    "The LMS took the grade but shows another. It is probably overridden or adjusted in the "
                    "gradebook: undo that there, then retry."
                )
            )
        return None

    def _may_replace(self, gradebook: Gradebook, delivery: Delivery, history: list[Delivery], found: Grade) -> bool:
        """Whether the LMS holds nothing but the tool's own work, or exactly what the teacher agreed to replace."""
        if (delivery.overwrite and found.cell() == delivery.found) or gradebook.holds(found, self._grade(delivery)):
            return True
        for earlier in history:
            sent = earlier.state == DeliveryState.SENT
            if (sent or earlier.posted) and gradebook.holds(found, self._grade(earlier)):
                return True
            if sent:
                # Anything else, an emptied cell too, is someone's change to the last grade that arrived. But a
                # new attempt starts afresh.
                return earlier.attempt != delivery.attempt and found.untouched
        return found.untouched

    def _record(self, outcomes: dict[int, dict[str, Any] | None], unwritten: set[int]) -> None:
        db = self._db
        db.execute(update(Delivery).where(Delivery.id.in_(unwritten)).values(posted=False))
        # True also of a delivery that a later release replaced meanwhile.
        sent = [delivery_id for delivery_id, outcome in outcomes.items() if outcome is None]
        db.execute(update(Delivery).where(Delivery.id.in_(sent)).values(state=DeliveryState.SENT, cause=None))
        for delivery_id, outcome in outcomes.items():
            if outcome:
                still_waiting = update(Delivery).filter_by(id=delivery_id, state=DeliveryState.WAITING)
                db.connection().execute(still_waiting.values(outcome))
        self._run.commit()
        db.expire_all()

    def _advance(self) -> None:
        # The turn starts here, so that an LMS that is slow to open still gets a turn's worth.
        self._run.advanced, self._end = True, min(self._end, time.monotonic() + TURN)

    def _grade(self, delivery: Delivery) -> Grade:
        parts = {
            self._items[part["question_id"]]: (part["points"], part["feedback"])
            for part in delivery.parts
            if part["question_id"] in self._items
        }
        return Grade(delivery.points, delivery.maximum, delivery.comment, parts, delivery.attempt or {})

    def _gradebook(self, sender_id: int | None) -> Gradebook:
        if not self._source or not self._to_original:
            return self._column
        if sender_id not in self._originals:
            catalogue = credentials.catalogue_for(self._run.tool, self._db, self._db.get_one(Person, sender_id))
            self._originals[sender_id] = catalogue.open(self._source.key).gradebook()
        return self._originals[sender_id]

    @cached_property
    def _column(self) -> AgsGradebook:
        activity, course = self._activity, self._activity.course
        if course.platform.removed:
            raise LmsError(N_("This LMS is no longer registered."))
        connection = self._run.tool.connection(course.platform)
        if not activity.column_url:
            if not course.columns_url:
                raise LmsError(N_("The LMS does not let the tool send grades. Ask its administrator to allow that."))
            title, points = activity.title, activity.points
            if self._source:
                title, points = f"{title} (groupgrade)", self._source.points or points
            activity.column_url = find_or_create_column(
                connection, course.columns_url, activity.link_id, activity.uuid, title, points
            )
            self._run.commit()
        return ags_for(course.platform.family)(connection, activity.column_url)
