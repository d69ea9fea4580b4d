"""What a student sees of a released grade: its parts, how a model helped, and any second look."""

from dataclasses import dataclass, field

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope
from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.db.second_looks import LookState, SecondLook
from lti_tool.grading.marking import standing
from lti_tool.grading.release import highlights, look_states, parts, released
from lti_tool.lms.gradebook import Grade, goes_by_question
from lti_tool.messages import N_

#: Who chose the marks: of an answer as a whole, and of one with a rubric.
_SUGGESTED = (
    N_("A model suggested this mark. Your teacher accepted its suggestions, and may not have read this answer."),
    N_("A model suggested some or all of these marks. Your teacher accepted them, and may not have read this answer."),
)
_AUTOMATIC = (
    N_("A model gave this mark automatically, as your teacher allowed after checking a sample of its work."),
    N_("A model gave these marks automatically, as your teacher allowed after checking a sample of its work."),
)
_GROUPED = (
    N_("A model put your answer in a group of similar ones. Your teacher gave this mark to the whole group."),
    N_("A model grouped your words with similar ones. Your teacher gave some or all of these marks to a whole group."),
)
_CHOSEN = (
    N_("Your teacher chose this mark. A model only helped to sort and compare the answers."),
    N_("Your teacher chose or confirmed each of these marks. A model helped by suggesting them."),
)


@dataclass(frozen=True)
class Look:
    """A second look as the student sees it."""

    asked: SecondLook
    awaits_reply: bool
    #: Whether the released mark is now another than she questioned.
    changed: bool


@dataclass(frozen=True)
class Graded:
    """One question of the release."""

    part: parts.Part
    #: The answer that was graded, and a sentence on who chose its marks. None where there was no answer.
    answer_id: int | None = None
    how: str | None = None
    #: By criterion id.
    spans: dict[int, highlights.Span] = field(default_factory=dict)
    looks: list[Look] = field(default_factory=list)
    #: The lines that she can still ask about, by criterion id.
    disputable: dict[int, parts.Line] = field(default_factory=dict)
    #: The student's answer is no longer the one that this was given to.
    outdated: bool = False


@dataclass(frozen=True)
class Result:
    delivery: Delivery
    #: By question id, in the order in which the student had them.
    questions: dict[int, Graded]
    #: What the gradebook held when it was last read.
    held: Grade
    #: A teacher, or a new maximum, has made the gradebook's grade another than the marks come to.
    adjusted: bool
    #: The LMS adds the points of its other questions itself.
    partial: bool

    @property
    def outdated(self) -> bool:
        return any(graded.outdated for graded in self.questions.values())


def result_of(db: Session, activity: Activity, person_id: int) -> Result | None:
    found = deliveries_of(db, activity, person_id)
    if found is None:
        return None
    delivery, last_read = found
    held = _held(last_read)
    adjusted = not held.same_points(released.grade_of(delivery))
    return Result(delivery, _questions(db, activity, delivery), held, adjusted, goes_by_question(delivery.attempt))


def deliveries_of(db: Session, activity: Activity, person_id: int) -> tuple[Delivery, Delivery] | None:
    """The release that a student may see, and the one that last read the gradebook. None while the LMS hides it.

    She sees the latest that reached the LMS, or that the teacher settled by keeping the LMS's grade.
    """
    mine = {"activity_id": activity.id, "person_id": person_id}
    deliveries = db.scalars(select(Delivery).filter_by(**mine).order_by(Delivery.id.desc())).all()
    delivery = next((one for one in deliveries if one.state in (DeliveryState.SENT, DeliveryState.KEPT)), None)
    if delivery is None:
        return None
    # A later release that met someone's change in the gradebook has seen it more recently.
    last_read = next(one for one in deliveries if one.found or one is delivery)
    return None if released.is_hidden(last_read) else (delivery, last_read)


def _held(delivery: Delivery) -> Grade:
    arrived = delivery.state == DeliveryState.SENT
    if delivery.found is None or (arrived and goes_by_question(delivery.attempt)):
        return released.grade_of(delivery)
    return released.grade_in(delivery.found)


def _questions(db: Session, activity: Activity, delivery: Delivery) -> dict[int, Graded]:
    person_id = delivery.person_id
    # From the log, because the answer itself shows later decisions that are not the student's to see yet.
    winners = standing.winners_at(db, delivery.created_at, Answer.id.in_(delivery.answers.values()))
    # Of an answer's decisions, the widest says most about the model's part.
    decided = {ruling.answer_id: ruling for ruling in sorted(winners.values(), key=lambda ruling: -ruling.scope)}
    changed = released.changed_questions(db, activity, {person_id: delivery.answers}).get(person_id, set())
    hers = select(SecondLook).filter_by(activity_id=activity.id, person_id=person_id)
    looks = db.scalars(hers.order_by(SecondLook.id)).all()
    questions = {}
    for part in parts.read(delivery.parts, delivery.answers):
        answer_id = delivery.answers.get(str(part.question_id))
        if answer_id is None or part.question_id in changed:
            questions[part.question_id] = Graded(part, outdated=part.question_id in changed)
            continue
        question = db.get_one(Question, part.question_id)
        asked = [look for look in looks if look.answer_id == answer_id]
        questions[question.id] = Graded(
            part=part,
            answer_id=answer_id,
            how=_how(decided[answer_id], part) if answer_id in decided else None,
            spans=highlights.spans(db, question, answer_id, part.lines),
            looks=[_look(db, look, part) for look in asked],
            disputable=_disputable(question, part, asked),
        )
    return questions


def _look(db: Session, look: SecondLook, part: parts.Part) -> Look:
    line = part.line_on(look.criterion)
    changed = line is not None and not look.was_about(line.points, part.maximum, line.feedback)
    settled_by_release = changed and look.state == LookState.AGREED
    return Look(look, look_states.is_open(db, look) and not settled_by_release, changed)


def _disputable(question: Question, part: parts.Part, asked: list[SecondLook]) -> dict[int, parts.Line]:
    """Those on which she lost points or, if there are none, all that she was told of."""
    lines = {criterion.id: part.line_on(criterion) for criterion in question.all_criteria}
    told = {criterion_id: line for criterion_id, line in lines.items() if line and line.is_told}
    lost = {criterion_id: line for criterion_id, line in told.items() if line.could_gain}
    taken = {look.criterion_id for look in asked}
    return {criterion_id: line for criterion_id, line in (lost or told).items() if criterion_id not in taken}


def _how(decision: standing.Ruling, part: parts.Part) -> str:
    if decision.scope == Scope.SUGGESTIONS:
        whole, itemised = _AUTOMATIC if decision.automatic else _SUGGESTED
    else:
        whole, itemised = _GROUPED if decision.scope in (Scope.CLUSTER, Scope.SUBCLUSTER) else _CHOSEN
    return itemised if part.itemised else whole
