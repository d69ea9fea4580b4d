"""What a student sees of a released grade: its parts, how a model helped, and any second look."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope
from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.db.second_looks import SecondLook
from lti_tool.grading.marking import standing
from lti_tool.grading.release import look_states, released
from lti_tool.lms.gradebook import Grade, goes_by_question
from lti_tool.messages import N_

_SUGGESTED = N_(
    "A model suggested this mark. Your teacher accepted its suggestions, and may not have read this answer."
)
_AUTOMATIC = N_("A model gave this mark automatically, as your teacher allowed after checking a sample of its work.")
_GROUPED = N_("A model put your answer in a group of similar ones. Your teacher gave this mark to the whole group.")
_CHOSEN = N_("Your teacher chose this mark. A model only helped to sort and compare the answers.")


@dataclass(frozen=True)
class Part:
    points: float
    maximum: float
    feedback: str
    #: The answer that was graded, and a sentence on who chose its mark. None where there was no answer.
    answer_id: int | None
    how: str | None
    look: SecondLook | None
    awaits_reply: bool
    #: The student's answer is no longer the one that this was given to.
    outdated: bool


@dataclass(frozen=True)
class Result:
    delivery: Delivery
    #: By question id.
    parts: dict[int, Part]
    #: What the gradebook held when it was last read. None if the LMS does not show that to the student yet.
    held: Grade | None
    #: A teacher, or a new maximum, has made the gradebook's grade another than the marks come to.
    adjusted: bool
    #: The LMS adds the points of its other questions itself.
    partial: bool

    @property
    def outdated(self) -> bool:
        return any(part.outdated for part in self.parts.values())


def result_of(db: Session, activity: Activity, person_id: int) -> Result | None:
    """The latest release that reached the LMS, or that the teacher settled by keeping the LMS's grade."""
    mine = {"activity_id": activity.id, "person_id": person_id}
    deliveries = db.scalars(select(Delivery).filter_by(**mine).order_by(Delivery.id.desc())).all()
    delivery = next((one for one in deliveries if one.state in (DeliveryState.SENT, DeliveryState.KEPT)), None)
    if delivery is None:
        return None
    # A later release that met someone's change in the gradebook has seen it more recently.
    last_read = next(one for one in deliveries if one.found or one is delivery)
    held = _held(last_read)
    adjusted = held is None or not held.same_points(released.grade_of(delivery))
    return Result(delivery, _parts(db, activity, delivery), held, adjusted, goes_by_question(delivery.attempt))


def _held(delivery: Delivery) -> Grade | None:
    ours = released.grade_of(delivery)
    arrived = delivery.state == DeliveryState.SENT
    if delivery.found is None or (arrived and goes_by_question(delivery.attempt)):
        return ours
    held = released.grade_in(delivery.found)
    # The tool's own grade is the student's to see by the release. Someone else's is only once the LMS shows it.
    is_ours = arrived and held.same_points(ours)
    if delivery.found.get("hidden") and not is_ours:
        return None
    return held


def _parts(db: Session, activity: Activity, delivery: Delivery) -> dict[int, Part]:
    person_id = delivery.person_id
    # From the log, because the answer itself shows later decisions that are not the student's to see yet.
    winners = standing.winners_at(db, delivery.created_at, Answer.id.in_(delivery.answers.values()))
    # Of an answer's decisions, the widest says most about the model's part.
    decided = {ruling.answer_id: ruling for ruling in sorted(winners.values(), key=lambda ruling: -ruling.scope)}
    changed = released.changed_questions(db, activity, {person_id: delivery.answers}).get(person_id, set())
    looks = db.scalars(select(SecondLook).filter_by(activity_id=activity.id, person_id=person_id))
    look_at = {look.answer_id: look for look in looks}
    parts = {}
    for part in delivery.parts:
        question_id = part["question_id"]
        answer_id = delivery.answers.get(str(question_id))
        decision = decided.get(answer_id or 0)
        look = look_at.get(answer_id or 0)
        parts[question_id] = Part(
            points=part["points"],
            maximum=part["maximum"],
            feedback=part["feedback"],
            answer_id=answer_id,
            how=_how(decision) if decision else None,
            look=look,
            awaits_reply=look is not None and look_states.is_open(db, look),
            outdated=question_id in changed,
        )
    return parts


def _how(decision: standing.Ruling) -> str:
    if decision.scope == Scope.SUGGESTIONS:
        return _AUTOMATIC if decision.automatic else _SUGGESTED
    return _GROUPED if decision.scope in (Scope.CLUSTER, Scope.SUBCLUSTER) else _CHOSEN
