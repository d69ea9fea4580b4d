"""The worker's side of a release. Whatever goes wrong with one student fails or delays only that student."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from sqlalchemy import Select, bindparam, select, update
from sqlalchemy.orm import joinedload

from lti_tool.db.answers import HandIn
from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.grading.delivery import hand_in_reports, rereads
from lti_tool.grading.delivery.delivery_turn import Turn, TurnOver
from lti_tool.grading.delivery.destinations import Destination, Destinations
from lti_tool.grading.delivery.handover import Handover, Outcome, handovers
from lti_tool.grading.delivery.lanes import Lanes
from lti_tool.grading.delivery.lots import Lot, lots_of
from lti_tool.grading.release import released
from lti_tool.grading.release.previews import OWN_GRADE
from lti_tool.jobs.runs import Run
from lti_tool.lms.errors import LmsError, StudentRefused, Throttled, TransientError, Untried
from lti_tool.messages import N_

#: Deliveries that share two commits.
BATCH = 240
#: Transient errors on one student before the teacher is asked to retry.
MOST_ATTEMPTS = 30
#: Tries at reporting a student's hand-in before their grade may go without it.
MOST_REPORTS = 3

_OUTDATED = N_("The answer changed before this grade was sent. Check the new answer, then release again.")


def deliver(run: Run) -> None:
    turn = Turn(run)
    destinations = Destinations(turn)
    lanes = Lanes(turn)
    courier = _Courier(turn, destinations, lanes)
    try:
        courier.send_all()
        rereads.check_the_gradebook(turn, destinations, lanes)
        hand_in_reports.report_all(turn, destinations)
    except TurnOver:
        # A turn that only met refusals would meet them again.
        run.unfinished = run.advanced or turn.error is not None
    # The back-off begins once everyone has had a try.
    if turn.error is None or (run.unfinished and courier.someone_is_untried()):
        return
    raise turn.error


class _Courier:
    def __init__(self, turn: Turn, destinations: Destinations, lanes: Lanes) -> None:
        self._turn = turn
        self._db = turn.db
        self._destinations = destinations
        self._lanes = lanes

    def send_all(self) -> None:
        while batch := self._next_batch():
            if self._destinations.rerouted:
                self._turn.advance()
                raise TurnOver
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
        refused = {one: refusal for one in prepared if (refusal := _refusal(one, outdated))}
        troubled = {one for one in prepared if one.delivery.attempts}
        lots = lots_of(destination.gradebook, [one for one in prepared if one not in refused], alone=troubled)
        first_time = {delivery.id for delivery in batch if not delivery.posted}
        self._db.execute(update(Delivery).where(Delivery.id.in_(first_time)).values(posted=True))
        self._turn.run.commit()

        reported: list[HandIn] = []
        try:
            self._lanes.run(lots, partial(self._send_lot, hand_ins, reported))
        finally:
            for hand_in in reported:
                hand_in.reported = True
            results = [*refused.items(), *(result for lot in lots for result in lot.results.items())]
            outcomes = {one.delivery.id: self._outcome(one.delivery, result) for one, result in results}
            self._record(outcomes, first_time - {one.delivery.id for lot in lots for one in lot.written})
        self._turn.check_time()

    def _send_lot(self, hand_ins: Mapping[int, HandIn], reported: list[HandIn], lot: Lot) -> None:
        """In a thread of its own. A hand-in goes first: once there is a grade, the LMS can no longer be told of it."""
        for handover in lot.handovers:
            if hand_in := hand_ins.get(handover.delivery.person_id):
                try:
                    hand_in_reports.tell(self._destinations, handover.delivery.person, hand_in)
                except Throttled:
                    raise
                except LmsError as error:
                    if isinstance(error, TransientError) and handover.delivery.attempts < MOST_REPORTS:
                        lot.results[handover] = error
                else:
                    reported.append(hand_in)
        lot.send(self._still_waiting)

    def _still_waiting(self, delivery_ids: Collection[int]) -> Collection[int]:
        waiting = select(Delivery.id).filter_by(state=DeliveryState.WAITING).where(Delivery.id.in_(delivery_ids))
        with self._turn.run.tool.database.connect() as connection:
            return connection.scalars(waiting).all()

    def _outcome(self, delivery: Delivery, result: Outcome | LmsError) -> Outcome:
        if isinstance(result, Throttled):
            # Being asked for a pause says nothing about this student.
            return {"state": DeliveryState.WAITING, "cause": result.message}
        if isinstance(result, TransientError) and not isinstance(result, Untried):
            self._turn.delay(delivery.person_id, result)
        else:
            self._turn.advance()
        if isinstance(result, TransientError):
            return _after_a_transient_error(delivery, result)
        return _failure(result) if isinstance(result, LmsError) else result

    def _record(self, outcomes: dict[int, Outcome], unwritten: set[int]) -> None:
        db = self._db
        db.execute(update(Delivery).where(Delivery.id.in_(unwritten)).values(posted=False))
        # That it arrived is true also of a delivery that a later release replaced meanwhile.
        this = update(Delivery).where(Delivery.id == bindparam("this"))
        while_waiting = this.where(Delivery.state == DeliveryState.WAITING)
        for delivery_id, outcome in outcomes.items():
            statement = this if outcome["state"] == DeliveryState.SENT else while_waiting
            db.connection().execute(statement, outcome | {"this": delivery_id})
        self._turn.run.commit()
        db.expire_all()


def _refusal(handover: Handover, outdated: Collection[int]) -> LmsError | None:
    """Why this grade must not even be tried."""
    delivery = handover.delivery
    if delivery.person_id in outdated:
        return StudentRefused(_OUTDATED)
    if delivery.person_id == delivery.sender_id:
        return StudentRefused(OWN_GRADE)
    return handover.misfit()


def _failure(error: LmsError) -> Outcome:
    return {"state": DeliveryState.FAILED, "cause": error.message}


def _after_a_transient_error(delivery: Delivery, error: TransientError) -> Outcome:
    attempts = delivery.attempts + 1
    state = DeliveryState.WAITING if attempts < MOST_ATTEMPTS else DeliveryState.FAILED
    return {"state": state, "cause": error.message, "attempts": attempts}
