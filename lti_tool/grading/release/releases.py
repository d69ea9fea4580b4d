"""The teacher's side of a release: releasing, and what to do about a delivery that did not arrive."""

from collections.abc import Iterable

from sqlalchemy import Update, func, insert, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.database import batches
from lti_tool.db.locks import lock
from lti_tool.db.releases import Delivery, DeliveryState, Release
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.release import columns, released
from lti_tool.grading.release.previews import Preview, preview
from lti_tool.grading.release.totals import Total
from lti_tool.grading.sources import pulled_sources, takings
from lti_tool.jobs import tasks
from lti_tool.messages import N_, UserError

UNSETTLED = (DeliveryState.WAITING, DeliveryState.CONFLICT, DeliveryState.FAILED)
_CHANGED = N_("Grades changed since this preview was made. Check it again, then release.")


def states(db: Session, activity: Activity, staff: Viewer) -> dict[str, int]:
    counted = released.latest(activity, staff).with_only_columns(Delivery.state, func.count())
    return dict(db.execute(counted.group_by(Delivery.state)).all())


def release(db: Session, activity: Activity, author: Viewer, seal: str, *, missing_as_zero: bool = False) -> None:
    """Send what the Release page showed with this seal, and change the column's maximum if it said so."""
    shown = preview(db, activity, author, missing_as_zero=missing_as_zero)
    count = release_shown(db, activity, author, shown, seal)
    if count and shown.fit.undecided and not author.limited:
        columns.choose(db, activity, author, columns.RESIZE, shown.fit.seal)


def release_shown(db: Session, activity: Activity, author: Viewer, shown: Preview, seal: str) -> int:
    """Freeze a preview that was made without a lock, since a large class's takes long. Returns for how many."""
    if not shown.ready:
        return 0
    source = pulled_sources.of(db, activity)
    if source and source.blocked and source.obstacle:
        raise UserError(source.obstacle)
    if shown.seal != seal:
        raise UserError(_CHANGED)
    lock(db, activity)
    takings.check_settled(db, activity)
    # Whoever has had a release in the meantime, as from a double click, keeps that one.
    since = select(Delivery.person_id).where(Delivery.activity_id == activity.id, Delivery.id > shown.last_delivery_id)
    served = set(db.scalars(since))
    totals = {person_id: total for person_id, total in shown.ready.items() if person_id not in served}
    graded = {person_id: total.answers for person_id, total in totals.items()}
    if released.changed_questions(db, activity, graded):
        raise UserError(_CHANGED)
    return _freeze(db, activity, author, totals, shown.fit)


def release_for(db: Session, activity: Activity, author: Viewer, person_ids: Iterable[int]) -> int:
    """Release these students' complete grades, where they are new or changed. Returns how many there were."""
    lock(db, activity)
    source = pulled_sources.of(db, activity)
    if (source and source.blocked) or takings.unfinished(db, activity):
        return 0
    theirs = preview(db, activity, author, only=set(person_ids))
    return _freeze(db, activity, author, theirs.ready, theirs.fit)


def _freeze(db: Session, activity: Activity, author: Viewer, totals: dict[int, Total], fit: columns.Fit) -> int:
    if not totals:
        return 0
    record = Release(activity_id=activity.id, author_id=author.id)
    db.add(record)
    db.flush()
    unsettled = update(Delivery).where(Delivery.activity_id == activity.id, Delivery.state.in_(UNSETTLED))
    for people in batches(list(totals)):
        replaced = unsettled.where(Delivery.person_id.in_(people)).values(state=DeliveryState.REPLACED)
        db.execute(replaced, execution_options={"synchronize_session": False})
    shared = {
        "release_id": record.id,
        "activity_id": activity.id,
        "sender_id": author.id,
        "column_maximum": fit.target,
        "route": fit.route,
    }
    rows = [shared | {"person_id": person_id} | vars(total) for person_id, total in sorted(totals.items())]
    db.execute(insert(Delivery), rows)
    tasks.request(db, tasks.Kind.DELIVER, activity.id)
    return len(totals)


def retry(db: Session, activity: Activity, staff: Viewer, delivery_id: int | None = None) -> None:
    """Try one failed delivery again, or all of them."""
    failed = _hers(db, activity, staff, DeliveryState.FAILED)
    chosen = failed if delivery_id is None else failed.filter_by(id=delivery_id)
    db.execute(released.sent_again(chosen, staff))
    tasks.request(db, tasks.Kind.DELIVER, activity.id)


def overwrite(db: Session, activity: Activity, staff: Viewer, delivery_id: int | None) -> None:
    """Settle one conflict by replacing the grade that was found in the LMS."""
    conflict = _hers(db, activity, staff, DeliveryState.CONFLICT).filter_by(id=delivery_id)
    # She has seen the gradebook's maximum beside that grade.
    maximum = func.coalesce(Delivery.read_maximum, Delivery.column_maximum)
    agreed = conflict.values(overwrite=True, column_maximum=maximum)
    db.execute(released.sent_again(agreed, staff))
    tasks.request(db, tasks.Kind.DELIVER, activity.id)


def keep(db: Session, activity: Activity, staff: Viewer, delivery_id: int | None) -> None:
    """Settle one conflict, or all of them, in favour of the LMS's grade."""
    conflicts = _hers(db, activity, staff, DeliveryState.CONFLICT)
    chosen = conflicts if delivery_id is None else conflicts.filter_by(id=delivery_id)
    db.execute(chosen.values(state=DeliveryState.KEPT, overwrite=False, cause=None, sender_id=staff.id))


def reopen(db: Session, activity: Activity, staff: Viewer, delivery_id: int | None) -> None:
    """Take back the choice to keep the LMS's grade. Nothing is sent until she chooses again."""
    kept = _hers(db, activity, staff, DeliveryState.KEPT).filter_by(id=delivery_id)
    db.execute(kept.values(state=DeliveryState.CONFLICT))


def _hers(db: Session, activity: Activity, staff: Viewer, state: DeliveryState) -> Update:
    """The deliveries in this state that she may act on. The lock keeps a release from overtaking them meanwhile."""
    lock(db, activity)
    others = staff.sees(Delivery.person_id) & (Delivery.person_id != staff.id)
    return update(Delivery).filter_by(state=state).where(released.is_latest(activity), others)
