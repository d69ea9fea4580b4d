"""The teacher's side of a release: the preview, releasing, and what to do about a delivery that did not arrive."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2s
from typing import Any

from sqlalchemy import ColumnElement, Select, func, insert, select, true, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Mark
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.database import batches, lock
from lti_tool.db.decisions import Scope
from lti_tool.db.releases import Delivery, DeliveryState, Release
from lti_tool.grading import tasks
from lti_tool.grading.reach import within
from lti_tool.messages import N_, UserError
from lti_tool.translations import catalogue, number

UNSETTLED = (DeliveryState.WAITING, DeliveryState.CONFLICT, DeliveryState.FAILED)


@dataclass(frozen=True)
class Total:
    """One student's grade for the whole activity, in the terms of `Delivery`."""

    points: float
    maximum: float
    comment: str
    parts: list[dict[str, Any]]


@dataclass
class Preview:
    #: What a release would send now, by person id: new grades, and those that changed since the last one.
    ready: dict[int, Total] = field(default_factory=dict)
    #: Students who are held back because an answer has no grade.
    ungraded: int = 0
    #: Students whose answers are all graded, but who have none to some question.
    incomplete: int = 0

    @property
    def seal(self) -> str:
        return blake2s(repr(sorted(self.ready.items())).encode(), digest_size=8).hexdigest()


def latest_deliveries(activity: Activity, staff: Person | None = None) -> Select[Delivery]:
    """Each student's newest delivery, which is the one that counts. With `staff`, those within her reach."""
    newest = select(func.max(Delivery.id)).filter_by(activity_id=activity.id).group_by(Delivery.person_id)
    return select(Delivery).where(Delivery.id.in_(newest), _hers(staff))


def states(db: Session, activity: Activity, staff: Person | None = None) -> dict[str, int]:
    counted = latest_deliveries(activity, staff).with_only_columns(Delivery.state, func.count())
    return dict(db.execute(counted.group_by(Delivery.state)).all())


def preview(db: Session, activity: Activity, staff: Person | None = None, *, missing_as_zero: bool = False) -> Preview:
    marks = {mark.id: mark for question in activity.questions for mark in question.marks}
    graded: defaultdict[int, dict[int, tuple[int | None, bool]]] = defaultdict(dict)
    current = select(Answer.person_id, Answer.question_id, Answer.mark_id, Answer.scope).where(
        Answer.current, Answer.question_id.in_([question.id for question in activity.questions])
    )
    if staff:
        current = current.where(within(staff, Answer.person_id))
    for person_id, question_id, mark_id, scope in db.execute(current):
        graded[person_id][question_id] = mark_id, scope == Scope.SUGGESTIONS
    columns = (Delivery.person_id, Delivery.points, Delivery.maximum, Delivery.comment, Delivery.parts)
    released = {row[0]: Total(*row[1:]) for row in db.execute(latest_deliveries(activity).with_only_columns(*columns))}

    result, totals = Preview(), {}
    for person_id, given in graded.items():
        if any(mark_id is None for mark_id, _ in given.values()):
            result.ungraded += 1
            continue
        if len(given) < len(activity.questions):
            result.incomplete += 1
            if not missing_as_zero:
                continue
        # A class has few distinct combinations of marks, so each is worded once.
        combination = tuple(given.get(question.id, (None, False)) for question in activity.questions)
        if combination not in totals:
            totals[combination] = _total(activity, [(marks.get(m or 0), suggested) for m, suggested in combination])
        if not _same(totals[combination], released.get(person_id)):
            result.ready[person_id] = totals[combination]
    return result


def release(db: Session, activity: Activity, author: Person, seal: str, *, missing_as_zero: bool = False) -> None:
    """Send what the preview with this seal showed."""
    lock(db, activity)
    shown = preview(db, activity, author, missing_as_zero=missing_as_zero)
    if not shown.ready:
        return
    if shown.seal != seal:
        raise UserError(N_("Grades changed since this preview was made. Check it again, then release."))
    _freeze(db, activity, author, shown.ready)


def release_for(db: Session, activity: Activity, author: Person, person_ids: Iterable[int]) -> int:
    """Release these students' complete grades, where they are new or changed. Returns how many there were."""
    lock(db, activity)
    ready = preview(db, activity, author).ready
    chosen = {person_id: ready[person_id] for person_id in person_ids if person_id in ready}
    if chosen:
        _freeze(db, activity, author, chosen)
    return len(chosen)


def _freeze(db: Session, activity: Activity, author: Person, totals: dict[int, Total]) -> None:
    record = Release(activity_id=activity.id, author_id=author.id)
    db.add(record)
    db.flush()
    unsettled = update(Delivery).where(Delivery.activity_id == activity.id, Delivery.state.in_(UNSETTLED))
    for people in batches(list(totals)):
        db.execute(unsettled.where(Delivery.person_id.in_(people)).values(state=DeliveryState.REPLACED))
    shared = {"release_id": record.id, "activity_id": activity.id}
    db.execute(insert(Delivery), [shared | {"person_id": p} | vars(total) for p, total in sorted(totals.items())])
    tasks.request(db, tasks.Kind.DELIVER, activity.id)


def retry(db: Session, activity: Activity, staff: Person, delivery_id: int | None = None) -> None:
    """Try one failed delivery again, or all of them."""
    failed = update(Delivery).filter_by(activity_id=activity.id, state=DeliveryState.FAILED).where(_hers(staff))
    chosen = failed if delivery_id is None else failed.filter_by(id=delivery_id)
    db.execute(chosen.values(state=DeliveryState.WAITING, attempts=0, cause=None))
    tasks.request(db, tasks.Kind.DELIVER, activity.id)


def resolve(db: Session, activity: Activity, staff: Person, delivery_id: int | None, *, overwrite: bool) -> None:
    """Settle a conflict: replace the grade that was found in the LMS, or keep it."""
    conflict = update(Delivery).filter_by(id=delivery_id, activity_id=activity.id, state=DeliveryState.CONFLICT)
    state = DeliveryState.WAITING if overwrite else DeliveryState.KEPT
    db.execute(conflict.where(_hers(staff)).values(state=state, overwrite=overwrite))
    if overwrite:
        tasks.request(db, tasks.Kind.DELIVER, activity.id)


def _hers(staff: Person | None) -> ColumnElement[bool]:
    return within(staff, Delivery.person_id) if staff else true()


def _same(total: Total, released: Total | None) -> bool:
    """Confirming an accepted suggestion by hand changes a part, but nothing that the LMS holds."""
    return released is not None and all(
        getattr(total, name) == getattr(released, name) for name in ("points", "maximum", "comment")
    )


def _total(activity: Activity, given: list[tuple[Mark | None, bool]]) -> Total:
    language = activity.course.language
    gettext = catalogue(language).gettext
    parts: list[dict[str, Any]] = [
        {
            "question_id": question.id,
            "points": mark.points if mark else 0.0,
            "maximum": question.points,
            "feedback": mark.feedback if mark else gettext("No answer."),
            "suggested": suggested,
        }
        for question, (mark, suggested) in zip(activity.questions, given, strict=True)
    ]
    lines = []
    for position, part in enumerate(parts, 1):
        values = {"number": position} | {name: number(part[name], language) for name in ("points", "maximum")}
        heading = gettext("Question %(number)s (%(points)s/%(maximum)s)") % values
        lines.append(f"{heading}: {part['feedback']}" if part["feedback"] else heading)
    comment = "\n".join(lines) if len(parts) > 1 else parts[0]["feedback"]
    return Total(round(sum(part["points"] for part in parts), 2), activity.points, comment, parts)
