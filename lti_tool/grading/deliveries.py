"""The worker's side of a release. Whatever goes wrong with one student fails or delays only that student."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from sqlalchemy import Select, false, func, select, update
from sqlalchemy.orm import joinedload

from lti_tool.db.activities import Activity
from lti_tool.db.answers import HandIn
from lti_tool.db.courses import Person
from lti_tool.db.releases import Delivery, DeliveryState, GradebookColumn
from lti_tool.db.sources import SourceQuestion
from lti_tool.grading import columns, released
from lti_tool.grading.destinations import Destination, Destinations, TurnOver
from lti_tool.grading.handover import Handover, Outcome, about_one_student
from lti_tool.grading.previews import OWN_GRADE
from lti_tool.grading.runs import Run
from lti_tool.lms.errors import ConsentNeeded, LmsError, PassingFault, StudentRefused, Throttled
from lti_tool.lms.families import ags_for
from lti_tool.messages import N_

#: Seconds that one activity keeps the worker before other courses get their turn.
TURN = 5
#: Deliveries that share two commits.
BATCH = 50
#: Passing faults on one student before the teacher is asked to retry.
MOST_ATTEMPTS = 30
#: Tries at reporting a student's hand-in before their grade may go without it.
MOST_REPORTS = 3

_NOT_STAFF = N_("The person who released this is no longer on the course's staff. Retry to send it in your own name.")
_OUTDATED = N_("The answer changed before this grade was sent. Check the new answer, then release again.")
_SETTLED = (DeliveryState.SENT, DeliveryState.KEPT, DeliveryState.CONFLICT)


def deliver(run: Run) -> None:
    courier = _Courier(run, run.db.get_one(Activity, run.subject_id))
    try:
        courier.send_grades()
        courier.report_hand_ins()
        courier.check_the_gradebook()
    except TurnOver:
        run.unfinished = run.advanced or courier.fault is not None
    # The back-off begins once everyone has had a try.
    if courier.fault and not (run.unfinished and courier.someone_is_untried()):
        raise courier.fault


class _Courier:
    """One turn's work for one activity. Each student gets one try in it."""

    def __init__(self, run: Run, activity: Activity) -> None:
        self._run = run
        self._db = run.db
        self._activity = activity
        self._destinations = Destinations(run, activity, self._advance)
        named = select(SourceQuestion.question_id, SourceQuestion.item_id).filter_by(activity_id=activity.id)
        self._items = dict(run.db.execute(named).all())
        self._takes_hand_ins = ags_for(activity.course.platform.family).takes_hand_ins
        self._written: set[int] = set()
        #: The students who must wait for a later turn, by person id.
        self._delayed: set[int] = set()
        self._end = float("inf")
        #: The last fault that delayed someone. The task ends with it, so that it is run again.
        self.fault: PassingFault | None = None

    def send_grades(self) -> None:
        # One student whom the LMS keeps choking on goes to the back.
        queue = self._waiting().order_by(Delivery.attempts, Delivery.id).limit(BATCH)
        while batch := self._load(queue.where(Delivery.person_id.not_in(self._delayed))):
            hers = self._waiting().filter_by(sender_id=batch[0].sender_id)
            try:
                sender = self._sender_of(batch[0])
                destination = self._destinations.open(sender)
                self._send(destination, [delivery for delivery in batch if delivery.sender_id == sender.id])
            except PassingFault as fault:
                # A fault in sending with one person's rights says nothing about another's.
                if isinstance(fault, Throttled) or not self._destinations.to_original:
                    raise
                self.fault = fault
                self._delayed.update(self._db.scalars(hers.with_only_columns(Delivery.person_id)))
            except LmsError as error:
                failed = update(Delivery).where(Delivery.id.in_(hers.with_only_columns(Delivery.id)))
                self._db.execute(failed.values(state=DeliveryState.FAILED, cause=error.message))
                self._run.commit()

    def report_hand_ins(self) -> None:
        # In a random order, so that those whose reports hang do not use up every turn.
        queue = self._unreported().order_by(func.random()).limit(BATCH)
        while batch := self._db.scalars(queue.where(HandIn.person_id.not_in(self._delayed))).all():
            for hand_in in batch:
                try:
                    self._report(hand_in)
                except PassingFault as fault:
                    self._delay(hand_in.person_id, fault)
                except LmsError:
                    self._delayed.add(hand_in.person_id)
                self._check_time()

    def check_the_gradebook(self) -> None:
        """Read the column's maximum and, if that has changed, what has become of the grades that are there."""
        if self.fault or not (self._activity.column_url or self._destinations.to_original):
            return
        try:
            if self._destinations.to_original:
                self._reread_all(columns.fit_of(self._db, self._activity).points, None)
            elif (column := self._destinations.checked_column()).maximum is not None:
                self._reread_all(column.maximum, column)
        except LmsError:
            # Nobody waits for a mere look, and the next visit to the pages asks for another.
            row = self._db.scalar(select(GradebookColumn).filter_by(activity_id=self._activity.id))
            if row and (row.resize_to or row.repair):
                raise

    def someone_is_untried(self) -> bool:
        untried = self._waiting().filter_by(attempts=0).where(Delivery.person_id.not_in(self._delayed))
        return bool(self._db.scalar(select(untried.exists())))

    def _send(self, destination: Destination, batch: Sequence[Delivery]) -> None:
        """No lock is held while the LMS is spoken to. If the worker dies, the next one reads what had arrived."""
        history = self._history(batch)
        graded = {delivery.person_id: delivery.answers for delivery in batch}
        outdated = released.changed_questions(self._db, self._activity, graded)
        unreported = self._unreported().where(HandIn.person_id.in_(graded))
        hand_ins = {hand_in.person_id: hand_in for hand_in in self._db.scalars(unreported)}
        first_time = {delivery.id for delivery in batch if not delivery.posted}
        self._db.execute(update(Delivery).where(Delivery.id.in_(first_time)).values(posted=True))
        self._run.commit()

        outcomes: dict[int, Outcome] = {}
        try:
            for delivery in batch:
                person_id = delivery.person_id
                handover = Handover(destination, delivery, history[person_id], self._items)
                try:
                    if person_id in outdated:
                        raise StudentRefused(_OUTDATED)
                    outcomes[delivery.id] = self._send_one(delivery, handover, hand_ins.get(person_id))
                except PassingFault as fault:
                    outcomes[delivery.id] = _after_a_fault(delivery, fault)
                    self._delay(person_id, fault)
                except ConsentNeeded:
                    raise
                except LmsError as error:
                    outcomes[delivery.id] = {"state": DeliveryState.FAILED, "cause": error.message}
                    self._advance()
                self._check_time()
        finally:
            self._record(outcomes, first_time - self._written)

    def _send_one(self, delivery: Delivery, handover: Handover, hand_in: HandIn | None) -> Outcome:
        if delivery.person_id == delivery.sender_id:
            raise StudentRefused(OWN_GRADE)
        # The hand-in goes first: once there is a grade, the LMS can no longer be told of it.
        if hand_in:
            try:
                self._report(hand_in)
            except PassingFault:
                if delivery.attempts < MOST_REPORTS:
                    raise
            except LmsError:
                # If the grade is refused too, the teacher sees why then.
                pass
        with about_one_student():
            outcome = handover.send(partial(self._may_write, delivery.id))
        self._advance()
        return outcome

    def _may_write(self, delivery_id: int) -> bool:
        state = self._db.connection().scalar(select(Delivery.state).filter_by(id=delivery_id))
        if state == DeliveryState.WAITING:
            self._written.add(delivery_id)
        return state == DeliveryState.WAITING

    def _report(self, hand_in: HandIn) -> None:
        user_id = self._db.get_one(Person, hand_in.person_id).lms_id
        with suppress(StudentRefused), about_one_student():
            self._destinations.column.report_hand_in(user_id, hand_in.created_at)
        hand_in.reported = True
        self._advance()
        self._run.commit()

    def _reread_all(self, maximum: float, column: Destination | None) -> None:
        stale = select(Delivery).where(released.is_latest(self._activity), Delivery.state.in_(_SETTLED))
        stale = stale.where(Delivery.read_maximum.is_distinct_from(maximum)).order_by(Delivery.id).limit(BATCH)
        while batch := self._load(stale.where(Delivery.person_id.not_in(self._delayed))):
            history = self._history(batch)
            for delivery in batch:
                destination = column or self._destinations.open(self._sender_of(delivery))
                self._reread(
                    delivery, Handover(destination, delivery, history[delivery.person_id], self._items), maximum
                )
                self._check_time()

    def _reread(self, delivery: Delivery, handover: Handover, maximum: float) -> None:
        try:
            with about_one_student():
                outcome = handover.reread() | {"read_maximum": maximum}
        except Throttled:
            raise
        except LmsError:
            self._delayed.add(delivery.person_id)
            return
        still_settled = update(Delivery).filter_by(id=delivery.id).where(Delivery.state.in_(_SETTLED))
        self._db.connection().execute(still_settled.values(outcome))
        self._advance()
        self._run.commit()

    def _sender_of(self, delivery: Delivery) -> Person:
        sender = self._db.get_one(Person, delivery.sender_id, populate_existing=True)
        if sender.role != "staff":
            raise LmsError(_NOT_STAFF)
        return sender

    def _record(self, outcomes: dict[int, Outcome], unwritten: set[int]) -> None:
        db = self._db
        db.execute(update(Delivery).where(Delivery.id.in_(unwritten)).values(posted=False))
        for delivery_id, outcome in outcomes.items():
            this = update(Delivery).filter_by(id=delivery_id)
            # That it arrived is true also of a delivery that a later release replaced meanwhile.
            if outcome["state"] != DeliveryState.SENT:
                this = this.filter_by(state=DeliveryState.WAITING)
            db.connection().execute(this.values(outcome))
        self._run.commit()
        db.expire_all()

    def _waiting(self) -> Select[Delivery]:
        return select(Delivery).filter_by(activity_id=self._activity.id, state=DeliveryState.WAITING)

    def _unreported(self) -> Select[HandIn]:
        unreported = select(HandIn).filter_by(activity_id=self._activity.id, reported=False)
        return unreported if self._takes_hand_ins else unreported.where(false())

    def _load(self, query: Select[Delivery]) -> Sequence[Delivery]:
        fresh = query.options(joinedload(Delivery.person)).execution_options(populate_existing=True)
        return self._db.scalars(fresh).all()

    def _history(self, batch: Sequence[Delivery]) -> defaultdict[int, list[Delivery]]:
        theirs = select(Delivery).filter_by(activity_id=self._activity.id).order_by(Delivery.id.desc())
        theirs = theirs.where(Delivery.person_id.in_([delivery.person_id for delivery in batch]))
        history = defaultdict(list)
        for earlier in self._db.scalars(theirs.where(Delivery.state != DeliveryState.WAITING)):
            history[earlier.person_id].append(earlier)
        return history

    def _delay(self, person_id: int, fault: PassingFault) -> None:
        if isinstance(fault, Throttled):
            raise fault
        self.fault = fault
        self._delayed.add(person_id)

    def _advance(self) -> bool:
        self._run.advanced = True
        return self._has_time()

    def _check_time(self) -> None:
        if not self._has_time():
            raise TurnOver

    def _has_time(self) -> bool:
        # The turn starts with the first step, so that an LMS that is slow to open still gets a turn's worth.
        self._end = min(self._end, time.monotonic() + TURN)
        return time.monotonic() < self._end


def _after_a_fault(delivery: Delivery, fault: PassingFault) -> Outcome:
    # Being asked for a pause says nothing about this student.
    attempts = delivery.attempts + (not isinstance(fault, Throttled))
    state = DeliveryState.WAITING if attempts < MOST_ATTEMPTS else DeliveryState.FAILED
    return {"state": state, "cause": fault.message, "attempts": attempts}
