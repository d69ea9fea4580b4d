"""The worker's side of a release. Whatever goes wrong with one student fails or delays only that student."""

from collections.abc import Sequence
from functools import partial

from sqlalchemy import Select, select, update
from sqlalchemy.orm import joinedload

from lti_tool.db.answers import HandIn
from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.grading.delivery import hand_in_reports, rereads
from lti_tool.grading.delivery.delivery_turn import Turn, TurnOver
from lti_tool.grading.delivery.destinations import Destination, Destinations
from lti_tool.grading.delivery.handover import Handover, Outcome, handovers
from lti_tool.grading.release import released
from lti_tool.grading.release.previews import OWN_GRADE
from lti_tool.jobs.runs import Run
from lti_tool.lms.errors import ConsentNeeded, LmsError, StudentRefused, Throttled, TransientError
from lti_tool.lms.gradebook import about_one_student
from lti_tool.messages import N_

#: Deliveries that share two commits.
BATCH = 50
#: Transient errors on one student before the teacher is asked to retry.
MOST_ATTEMPTS = 30
#: Tries at reporting a student's hand-in before their grade may go without it.
MOST_REPORTS = 3

_OUTDATED = N_("The answer changed before this grade was sent. Check the new answer, then release again.")


def deliver(run: Run) -> None:
    turn = Turn(run)
    destinations = Destinations(turn)
    courier = _Courier(turn, destinations)
    try:
        courier.send_all()
        rereads.check_the_gradebook(turn, destinations)
        hand_in_reports.report_all(turn, destinations)
    except TurnOver:
        # A turn that only met refusals would meet them again.
        run.unfinished = run.advanced or turn.error is not None
    # The back-off begins once everyone has had a try.
    if turn.error is None or (run.unfinished and courier.someone_is_untried()):
        return
    raise turn.error


class _Courier:
    def __init__(self, turn: Turn, destinations: Destinations) -> None:
        self._turn = turn
        self._db = turn.db
        self._destinations = destinations
        self._written: set[int] = set()

    def send_all(self) -> None:
        while batch := self._next_batch():
            sender_id = batch[0].sender_id
            hers = self._due().filter_by(sender_id=sender_id)
            try:
                destination = self._destinations.open(sender_id)
                self._send(destination, [delivery for delivery in batch if delivery.sender_id == sender_id])
            except TransientError as error:
                if not self._destinations.to_original:
                    raise
                # An error in sending with one person's rights says nothing about another's.
                for person_id in self._db.scalars(hers.with_only_columns(Delivery.person_id)).all():
                    self._turn.delay(person_id, error)
            except LmsError as error:
                failed = update(Delivery).where(Delivery.id.in_(hers.with_only_columns(Delivery.id)))
                self._db.execute(failed.values(_failure(error)))
                self._turn.run.commit()

    def someone_is_untried(self) -> bool:
        return bool(self._db.scalar(select(self._due().filter_by(attempts=0).exists())))

    def _due(self) -> Select[Delivery]:
        waiting = select(Delivery).filter_by(activity_id=self._turn.activity.id, state=DeliveryState.WAITING)
        return waiting.where(Delivery.person_id.not_in(self._turn.delayed))

    def _next_batch(self) -> Sequence[Delivery]:
        # One student whom the LMS keeps choking on goes to the back.
        queue = self._due().order_by(Delivery.attempts, Delivery.id).options(joinedload(Delivery.person))
        return self._db.scalars(queue.limit(BATCH).execution_options(populate_existing=True)).all()

    def _send(self, destination: Destination, batch: Sequence[Delivery]) -> None:
        """No lock is held while the LMS is spoken to. If the worker dies, the next one reads what had arrived."""
        graded = {delivery.person_id: delivery.answers for delivery in batch}
        outdated = released.changed_questions(self._db, self._turn.activity, graded)
        hand_ins = hand_in_reports.unreported_of(self._turn, graded)
        prepared = handovers(self._db, destination, batch)
        first_time = {delivery.id for delivery in batch if not delivery.posted}
        self._db.execute(update(Delivery).where(Delivery.id.in_(first_time)).values(posted=True))
        self._turn.run.commit()

        outcomes: dict[int, Outcome] = {}
        try:
            for handover in prepared:
                delivery = handover.delivery
                try:
                    if delivery.person_id in outdated:
                        raise StudentRefused(_OUTDATED)
                    outcomes[delivery.id] = self._send_one(handover, hand_ins.get(delivery.person_id))
                except TransientError as error:
                    outcomes[delivery.id] = _after_a_transient_error(delivery, error)
                    self._turn.delay(delivery.person_id, error)
                except ConsentNeeded:
                    raise
                except LmsError as error:
                    outcomes[delivery.id] = _failure(error)
                if delivery.person_id not in self._turn.delayed:
                    self._turn.advance()
                self._turn.check_time()
        finally:
            self._record(outcomes, first_time - self._written)

    def _send_one(self, handover: Handover, hand_in: HandIn | None) -> Outcome:
        delivery = handover.delivery
        if delivery.person_id == delivery.sender_id:
            raise StudentRefused(OWN_GRADE)
        # The hand-in goes first: once there is a grade, the LMS can no longer be told of it.
        if hand_in:
            try:
                hand_in_reports.report(self._turn, self._destinations, hand_in)
            except LmsError as error:
                if isinstance(error, TransientError) and delivery.attempts < MOST_REPORTS:
                    raise
        with about_one_student():
            return handover.send(partial(self._may_write, delivery.id))

    def _may_write(self, delivery_id: int) -> bool:
        state = self._db.connection().scalar(select(Delivery.state).filter_by(id=delivery_id))
        if state != DeliveryState.WAITING:
            return False
        self._written.add(delivery_id)
        return True

    def _record(self, outcomes: dict[int, Outcome], unwritten: set[int]) -> None:
        db = self._db
        db.execute(update(Delivery).where(Delivery.id.in_(unwritten)).values(posted=False))
        for delivery_id, outcome in outcomes.items():
            this = update(Delivery).filter_by(id=delivery_id)
            # That it arrived is true also of a delivery that a later release replaced meanwhile.
            if outcome["state"] != DeliveryState.SENT:
                this = this.filter_by(state=DeliveryState.WAITING)
            db.connection().execute(this.values(outcome))
        self._turn.run.commit()
        db.expire_all()


def _failure(error: LmsError) -> Outcome:
    return {"state": DeliveryState.FAILED, "cause": error.message}


def _after_a_transient_error(delivery: Delivery, error: TransientError) -> Outcome:
    # Being asked for a pause says nothing about this student.
    attempts = delivery.attempts if isinstance(error, Throttled) else delivery.attempts + 1
    state = DeliveryState.WAITING if attempts < MOST_ATTEMPTS else DeliveryState.FAILED
    return {"state": state, "cause": error.message, "attempts": attempts}
