"""What a student sees of a released grade: its parts, how a model helped, and any second look."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import DecidedAnswer, Decision, Reversal, Scope
from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.db.second_looks import SecondLook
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


@dataclass(frozen=True)
class Result:
    delivery: Delivery
    #: By question id.
    parts: dict[int, Part]


def result_of(db: Session, activity: Activity, person_id: int) -> Result | None:
    """The latest grade that reached the LMS, unless the teacher has since chosen to keep another there."""
    mine = {"activity_id": activity.id, "person_id": person_id}
    settled = select(Delivery).filter_by(**mine).where(Delivery.state.in_([DeliveryState.SENT, DeliveryState.KEPT]))
    delivery = db.scalar(settled.order_by(Delivery.id.desc()).limit(1))
    if delivery is None or delivery.state == DeliveryState.KEPT:
        return None
    decided = _decided(db, delivery)
    looks = {look.answer_id: look for look in db.scalars(select(SecondLook).filter_by(**mine))}
    parts = {}
    for part in delivery.parts:
        answer_id, decision = decided.get(part["question_id"], (None, None))
        parts[part["question_id"]] = Part(
            part["points"],
            part["maximum"],
            part["feedback"],
            answer_id,
            _how(decision) if decision else None,
            looks.get(answer_id or 0),
        )
    return Result(delivery, parts)


def _how(decision: Decision) -> str:
    if decision.scope == Scope.SUGGESTIONS:
        return _AUTOMATIC if decision.automatic else _SUGGESTED
    return _GROUPED if decision.scope in (Scope.CLUSTER, Scope.SUBCLUSTER) else _CHOSEN


def _decided(db: Session, delivery: Delivery) -> dict[int, tuple[int, Decision]]:
    """By question id, the answer and its winning decision at the time of the release.

    Read from the log, because the answer itself shows later decisions that are not the student's to see yet.
    """
    then = delivery.created_at
    reversals = select(Reversal.undone).where(Reversal.decision_id == Decision.id, Reversal.created_at <= then)
    undone = func.coalesce(reversals.order_by(Reversal.id.desc()).limit(1).correlate(Decision).scalar_subquery(), False)
    standing = (
        select(Answer.question_id, Answer.id, Decision)
        .select_from(Answer)
        .join(DecidedAnswer, DecidedAnswer.answer_id == Answer.id)
        .join(Decision, Decision.id == DecidedAnswer.decision_id)
        .where(Answer.person_id == delivery.person_id, Decision.created_at <= then, ~undone)
    )
    # The last row of each question stays: its newest answer, and that answer's narrowest decision.
    return {row[0]: (row[1], row[2]) for row in db.execute(standing.order_by(Answer.id, Decision.scope, Decision.id))}
