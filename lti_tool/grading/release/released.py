"""What has been released: each student's latest delivery, and whether it still fits their answers."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Select, Update, cast, func, select
from sqlalchemy.orm import Session, defer, joinedload

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer
from lti_tool.db.database import batches
from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.grading.people.visibility import Viewer
from lti_tool.lms.gradebook import Grade, goes_by_question
from lti_tool.lms.rubrics import Filling

#: By person id, a `Delivery.answers`.
Graded = Mapping[int, Mapping[str, int]]
_URGENCY: dict[str, int] = {DeliveryState.CONFLICT: 0, DeliveryState.FAILED: 1}


def latest(activity: Activity, viewer: Viewer) -> Select[Delivery]:
    return select(Delivery).where(is_latest(activity), viewer.sees(Delivery.person_id))


def is_latest(activity: Activity) -> ColumnElement[bool]:
    """For a query of deliveries: each student's newest, which is the one that counts."""
    newest = select(func.max(Delivery.id)).filter_by(activity_id=activity.id).group_by(Delivery.person_id)
    return Delivery.id.in_(newest)


def latest_of(db: Session, activity: Activity, person_id: int) -> Delivery | None:
    hers = select(Delivery).filter_by(activity_id=activity.id, person_id=person_id)
    return db.scalar(hers.order_by(Delivery.id.desc()).limit(1))


def is_hidden(delivery: Delivery) -> bool:
    """Whether the LMS kept the grade from the student when it was last read."""
    return bool(delivery.found and delivery.found.get("hidden"))


def recipients(db: Session, activity: Activity) -> set[int]:
    """The ids of the students to whom any grade has been released, arrived or not."""
    return set(db.scalars(select(Delivery.person_id).filter_by(activity_id=activity.id).distinct()))


def sent_again(deliveries: Update, sender: Viewer) -> Update:
    """Has these deliveries start afresh, with her rights."""
    return deliveries.values(state=DeliveryState.WAITING, attempts=0, cause=None, sender_id=sender.id)


def listed(db: Session, activity: Activity, viewer: Viewer, changed: Collection[int], page: slice) -> list[Delivery]:
    """A page of the latest deliveries. Those that need her come first, and then those of the `changed` students."""
    brief = latest(activity, viewer).options(defer(Delivery.parts), defer(Delivery.answers))

    def place(delivery: Delivery) -> tuple[int, bool, str | int]:
        # The roster's order would give an anonymous student's name away.
        who = activity.name_of(delivery.person) if activity.anonymous else delivery.person_id
        urgency = _URGENCY.get(delivery.state, len(_URGENCY))
        return urgency, delivery.person_id not in changed, who

    return sorted(db.scalars(brief.options(joinedload(Delivery.person))), key=place)[page]


def grade_of(delivery: Delivery) -> Grade:
    return Grade(delivery.points, delivery.maximum)


def grade_in(found: Mapping[str, Any]) -> Grade:
    """The gradebook's grade, from a `Delivery.found`."""
    return Grade(found["points"], found["maximum"])


def fillings_in(rubric: Mapping[str, Any] | None) -> dict[str, Filling]:
    """From a `Delivery.rubric`."""
    return {row_id: Filling(*filling) for row_id, filling in rubric["fillings"].items()} if rubric else {}


def same_figures(held: Grade, due: Grade) -> bool:
    """The same points out of the same maximum, and not merely the same share."""
    return held.maximum == due.maximum and held.same_points(due)


def arrived_otherwise(delivery: Delivery, *, original: bool) -> bool:
    """Whether the gradebook holds a sent grade in other figures than it was released in."""
    if delivery.found is None or (original and goes_by_question(delivery.attempt)):
        return False
    return not same_figures(grade_in(delivery.found), grade_of(delivery))


def outdated(db: Session, activity: Activity, viewer: Viewer) -> set[int]:
    """The students whose latest grade was given to other answers than they have now."""
    graded = latest(activity, viewer).with_only_columns(Delivery.person_id, Delivery.answers)
    return set(changed_questions(db, activity, dict(db.execute(graded).all())))


def changed_questions(db: Session, activity: Activity, graded: Graded) -> dict[int, set[int]]:
    """By person id, the questions whose answer has been changed, withdrawn or added, for those who have any.

    A text that went away and came back has not changed.
    """
    question_ids = activity.question_ids
    versions = select(Answer.id, Answer.person_id, Answer.question_id, Answer.current, Answer.text, Answer.fingerprint)
    versions = versions.where(Answer.question_id.in_(question_ids))
    changed = {}
    for people in batches(_suspects(db, question_ids, graded)):
        rows = db.execute(versions.where(Answer.person_id.in_(people))).all()
        content = {row.id: (row.text, row.fingerprint) for row in rows}
        current = {(row.person_id, row.question_id): content[row.id] for row in rows if row.current}
        for person_id in people:
            then = {int(question_id): content.get(answer_id) for question_id, answer_id in graded[person_id].items()}
            differing = {id_ for id_ in question_ids if then.get(id_) != current.get((person_id, id_))}
            if differing:
                changed[person_id] = differing
    return changed


def _suspects(db: Session, question_ids: Collection[int], graded: Graded) -> list[int]:
    """Those whose answers are other rows than the graded ones, told by the sums of their ids and of their squares.

    It takes one row per student, and so is quick enough for a large class under a lock.
    """
    squares = func.sum(cast(Answer.id, BigInteger) * Answer.id)
    summed = select(Answer.person_id, func.sum(Answer.id), squares).group_by(Answer.person_id)
    summed = summed.where(Answer.current, Answer.question_id.in_(question_ids))
    current = {}
    for people in batches(list(graded)):
        for person_id, *sums in db.execute(summed.where(Answer.person_id.in_(people))):
            current[person_id] = sums
    return [person_id for person_id, answers in graded.items() if _sums(answers.values()) != current.get(person_id)]


def _sums(ids: Collection[int]) -> list[int]:
    return [sum(ids), sum(id_ * id_ for id_ in ids)]
