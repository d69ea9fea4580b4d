"""A column of the tool's beside the original may count twice: telling when it does, and removing one that is left."""

from collections import defaultdict

from sqlalchemy import delete, select, update

from lti_tool.db.courses import Person
from lti_tool.db.releases import Delivery, DeliveryState, GradebookColumn
from lti_tool.db.sources import Source
from lti_tool.grading.delivery.delivery_turn import Turn
from lti_tool.grading.delivery.destinations import Destination, Destinations
from lti_tool.grading.sources import pulled_sources
from lti_tool.lms.errors import Gone
from lti_tool.lms.gradebook import Grade, about_one_student
from lti_tool.platforms import credentials

_SETTLED = (DeliveryState.SENT, DeliveryState.KEPT)


def check(turn: Turn) -> None:
    """For grades that go to a column."""
    db = turn.db
    source = pulled_sources.of(db, turn.activity)
    if source is None or not (source.unwritable or source.movable):
        return
    this_route = update(Source).filter_by(id=source.id, route=source.route)
    catalogue = credentials.catalogue_for(turn.run.tool, db, db.get_one(Person, source.puller_id))
    ask = catalogue.open(source.key).describe().counts_twice
    warning = ask(pulled_sources.attempts(db, turn.activity)) if ask else None
    db.execute(this_route.values(counts_twice=warning))
    turn.run.commit()


def remove_old_column(turn: Turn, destinations: Destinations) -> None:
    """For grades that have moved to the original. A column that has anything else in it is left to the teacher."""
    column = destinations.column
    route = destinations.route
    try:
        column.read_column()
        with about_one_student():
            cells = column.cells()
        if not (column.removable and _are_all_moved(turn, Destination(column, None, original=False), cells, route)):
            return
        column.remove()
    except Gone:
        pass
    turn.activity.column_url = None
    turn.db.execute(delete(GradebookColumn).filter_by(activity_id=turn.activity.id))
    turn.run.commit()


def _are_all_moved(turn: Turn, column: Destination, cells: dict[str, Grade], route: int) -> bool:
    """Whether each cell is just as the tool wrote it, and its student has a grade in the original."""
    history = defaultdict(list)
    for delivery in turn.db.scalars(select(Delivery).filter_by(activity_id=turn.activity.id).order_by(Delivery.id)):
        history[column.id_of(delivery.person)].append(delivery)

    def is_moved(user_id: str) -> bool:
        deliveries = history[user_id]
        written = (
            Grade(one.points, one.maximum, one.comment) for one in deliveries if one.posted and one.route != route
        )
        if not any(column.gradebook.holds(cells[user_id], grade) for grade in written):
            return False
        return deliveries[-1].route == route and deliveries[-1].state in _SETTLED

    return all(map(is_moved, cells))
