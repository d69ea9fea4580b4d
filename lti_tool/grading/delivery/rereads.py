"""Reading the gradebook's maximum and, if that has changed, what has become of the grades that are in it."""

from sqlalchemy import select, update
from sqlalchemy.orm import joinedload

from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.grading.delivery import double_counting
from lti_tool.grading.delivery.delivery_turn import Turn
from lti_tool.grading.delivery.destinations import Destination, Destinations
from lti_tool.grading.delivery.handover import handovers
from lti_tool.grading.delivery.lanes import Lanes
from lti_tool.grading.delivery.lots import Lot, lots_of
from lti_tool.grading.release import columns, released
from lti_tool.lms.errors import LmsError, Throttled

#: Deliveries that are loaded at once.
BATCH = 50
_WAS_READ = Delivery.state.in_((DeliveryState.SENT, DeliveryState.KEPT, DeliveryState.CONFLICT))


def check_the_gradebook(turn: Turn, destinations: Destinations, lanes: Lanes) -> None:
    try:
        if destinations.to_original:
            _reread_all(turn, destinations, lanes, columns.fit_of(turn.db, turn.activity).points, None)
            if turn.activity.column_url:
                double_counting.remove_old_column(turn, destinations)
            return
        if turn.activity.column_url:
            column = destinations.checked_column()
            if column.maximum is not None:
                _reread_all(turn, destinations, lanes, column.maximum, column)
        double_counting.check(turn)
    except LmsError:
        # Nobody waits for a mere look, and the next visit to the pages asks for another.
        row = columns.of(turn.db, turn.activity)
        if row and (row.resize_to or row.repair):
            raise


def _reread_all(
    turn: Turn, destinations: Destinations, lanes: Lanes, maximum: float, column: Destination | None
) -> None:
    stale = select(Delivery).where(released.is_latest(turn.activity), _WAS_READ).filter_by(route=destinations.route)
    stale = stale.where(Delivery.read_maximum.is_distinct_from(maximum)).options(joinedload(Delivery.person))
    stale = stale.order_by(Delivery.id).limit(BATCH).execution_options(populate_existing=True)
    while batch := turn.db.scalars(stale.where(Delivery.person_id.not_in(turn.delayed))).all():
        sender_id = batch[0].sender_id
        destination = column or destinations.open(sender_id)
        hers = [delivery for delivery in batch if delivery.sender_id == sender_id]
        lots = lots_of(destination.gradebook, handovers(turn.db, destination, hers))
        try:
            lanes.run(lots, Lot.reread)
        finally:
            _record(turn, lots, maximum)


def _record(turn: Turn, lots: list[Lot], maximum: float) -> None:
    for handover, result in (result for lot in lots for result in lot.results.items()):
        if isinstance(result, Throttled):
            continue
        if isinstance(result, LmsError):
            turn.skip(handover.delivery.person_id)
            continue
        unless_retried = update(Delivery).filter_by(id=handover.delivery.id).where(_WAS_READ)
        turn.db.connection().execute(unless_retried.values(result | {"read_maximum": maximum}))
        turn.advance()
    turn.run.commit()
