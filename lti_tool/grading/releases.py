"""The teacher's side of a release: the preview, releasing, and what to do about a delivery that did not arrive."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2s

from sqlalchemy import ColumnElement, Select, func, insert, select, true, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.database import batches, lock
from lti_tool.db.decisions import Scope
from lti_tool.db.files import PARTICIPANT, Undealt
from lti_tool.db.releases import Delivery, DeliveryState, Release
from lti_tool.db.sources import Submission
from lti_tool.grading import sources, tasks
from lti_tool.grading.reach import Viewer
from lti_tool.grading.totals import Composer
from lti_tool.grading.totals import Total as Total
from lti_tool.messages import N_, UserError

UNSETTLED = (DeliveryState.WAITING, DeliveryState.CONFLICT, DeliveryState.FAILED)
_NOT_PULLED = N_("The answer did not come from the LMS.")
_NUMBER_ONLY = N_("The LMS does not say who they are. Their grades go back in a worksheet.")
_SPLIT_TEAM = N_("The LMS gives a whole group one grade. Give all its members the same points.")


@dataclass
class Preview:
    #: What a release would send now, by person id: new grades, and those that changed since the last one.
    ready: dict[int, Total] = field(default_factory=dict)
    #: Every complete grade, released or not.
    complete: dict[int, Total] = field(default_factory=dict)
    #: Students who are held back because an answer has no grade.
    ungraded: int = 0
    #: Students whose answers are all graded, but who have none to some question.
    incomplete: int = 0
    #: Why a student can be sent nothing: a message template, by person id.
    held: dict[int, str] = field(default_factory=dict)

    @property
    def seal(self) -> str:
        return blake2s(repr(sorted(self.ready.items())).encode(), digest_size=8).hexdigest()


def latest_deliveries(activity: Activity, staff: Viewer | None = None) -> Select[Delivery]:
    """Each student's newest delivery, which is the one that counts. With `staff`, those within her reach."""
    newest = select(func.max(Delivery.id)).filter_by(activity_id=activity.id).group_by(Delivery.person_id)
    return select(Delivery).where(Delivery.id.in_(newest), _hers(staff))


def states(db: Session, activity: Activity, staff: Viewer | None = None) -> dict[str, int]:
    counted = latest_deliveries(activity, staff).with_only_columns(Delivery.state, func.count())
    return dict(db.execute(counted.group_by(Delivery.state)).all())


def preview(db: Session, activity: Activity, staff: Viewer | None = None, *, missing_as_zero: bool = False) -> Preview:
    graded: defaultdict[int, dict[int, tuple[int | None, bool]]] = defaultdict(dict)
    current = select(Answer.person_id, Answer.question_id, Answer.mark_id, Answer.scope).where(
        Answer.current, Answer.question_id.in_([question.id for question in activity.questions])
    )
    if staff:
        current = current.where(staff.sees(Answer.person_id))
    for person_id, question_id, mark_id, scope in db.execute(current):
        graded[person_id][question_id] = mark_id, scope == Scope.SUGGESTIONS
    pulled = {row.person_id: row for row in db.scalars(select(Submission).filter_by(activity_id=activity.id))}
    undealt = defaultdict(set)
    for row in db.scalars(select(Undealt).where(Undealt.question_id.in_([q.id for q in activity.questions]))):
        undealt[row.person_id].add(row.question_id)

    result, composer = Preview(), Composer(activity)
    totals = result.complete
    for person_id, given in graded.items():
        submission, skipped = pulled.get(person_id), undealt[person_id].difference(given)
        if activity.pulled and (hold := submission.hold if submission else _NOT_PULLED):
            result.held[person_id] = hold
        elif any(mark_id is None for mark_id, _ in given.values()):
            result.ungraded += 1
        elif submission or len(given) + len(skipped) == len(activity.questions):
            totals[person_id] = composer.total(given, submission, skipped)
        else:
            result.incomplete += 1
            if missing_as_zero:
                totals[person_id] = composer.total(given, None, skipped)

    for person_id in _split_teams(pulled.values(), totals):
        result.held[person_id] = _SPLIT_TEAM
    for person_id in db.scalars(select(Person.id).filter_by(course_id=activity.course_id, role=PARTICIPANT)):
        if person_id in totals:
            result.held[person_id] = _NUMBER_ONLY
    columns = [getattr(Delivery, name) for name in ("person_id", "points", "maximum", "comment", "attempt")]
    released = {row[0]: row[1:] for row in db.execute(latest_deliveries(activity).with_only_columns(*columns))}
    for person_id, total in totals.items():
        # Confirming an accepted suggestion by hand changes a part, but nothing that the LMS holds.
        sent = (total.points, total.maximum, total.comment, total.attempt) == released.get(person_id)
        if not sent and person_id not in result.held:
            result.ready[person_id] = total
    return result


def _split_teams(submissions: Iterable[Submission], totals: dict[int, Total]) -> list[int]:
    """Those whose grade would spread to a team mate who has another, or none yet."""
    teams = defaultdict(list)
    for submission in submissions:
        if submission.team and not submission.hold:
            teams[submission.team].append(submission.person_id)
    split = (team for team in teams.values() if len({totals[p].points if p in totals else None for p in team}) > 1)
    return [person_id for team in split for person_id in team if person_id in totals]


def release(db: Session, activity: Activity, author: Viewer, seal: str, *, missing_as_zero: bool = False) -> None:
    """Send what the preview with this seal showed."""
    lock(db, activity)
    shown = preview(db, activity, author, missing_as_zero=missing_as_zero)
    if not shown.ready:
        return
    if (source := sources.of(db, activity)) and source.blocked and source.obstacle:
        raise UserError(source.obstacle)
    if shown.seal != seal:
        raise UserError(N_("Grades changed since this preview was made. Check it again, then release."))
    _freeze(db, activity, author, shown.ready)


def release_for(db: Session, activity: Activity, author: Viewer, person_ids: Iterable[int]) -> int:
    """Release these students' complete grades, where they are new or changed. Returns how many there were."""
    lock(db, activity)
    source = sources.of(db, activity)
    ready = {} if source and source.blocked else preview(db, activity, author).ready
    chosen = {person_id: ready[person_id] for person_id in person_ids if person_id in ready}
    if chosen:
        _freeze(db, activity, author, chosen)
    return len(chosen)


def _freeze(db: Session, activity: Activity, author: Viewer, totals: dict[int, Total]) -> None:
    record = Release(activity_id=activity.id, author_id=author.id)
    db.add(record)
    db.flush()
    unsettled = update(Delivery).where(Delivery.activity_id == activity.id, Delivery.state.in_(UNSETTLED))
    for people in batches(list(totals)):
        db.execute(unsettled.where(Delivery.person_id.in_(people)).values(state=DeliveryState.REPLACED))
    shared = {"release_id": record.id, "activity_id": activity.id, "sender_id": author.id}
    db.execute(insert(Delivery), [shared | {"person_id": p} | vars(total) for p, total in sorted(totals.items())])
    tasks.request(db, tasks.Kind.DELIVER, activity.id)


def retry(db: Session, activity: Activity, staff: Viewer, delivery_id: int | None = None) -> None:
    """Try one failed delivery again, or all of them."""
    failed = update(Delivery).filter_by(activity_id=activity.id, state=DeliveryState.FAILED).where(_hers(staff))
    chosen = failed if delivery_id is None else failed.filter_by(id=delivery_id)
    db.execute(chosen.values(state=DeliveryState.WAITING, attempts=0, cause=None, sender_id=staff.id))
    tasks.request(db, tasks.Kind.DELIVER, activity.id)


def resolve(db: Session, activity: Activity, staff: Viewer, delivery_id: int | None, *, overwrite: bool) -> None:
    """Settle a conflict: replace the grade that was found in the LMS, or keep it. Only keeping is for all at once."""
    conflict = update(Delivery).filter_by(activity_id=activity.id, state=DeliveryState.CONFLICT)
    if overwrite or delivery_id is not None:
        conflict = conflict.filter_by(id=delivery_id)
    state = DeliveryState.WAITING if overwrite else DeliveryState.KEPT
    db.execute(conflict.where(_hers(staff)).values(state=state, overwrite=overwrite, sender_id=staff.id))
    if overwrite:
        tasks.request(db, tasks.Kind.DELIVER, activity.id)


def _hers(staff: Viewer | None) -> ColumnElement[bool]:
    return staff.sees(Delivery.person_id) if staff else true()
