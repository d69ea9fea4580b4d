"""How each second look stands now. A reply is stored, but marks and deliveries go on changing after it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, contains_eager, joinedload

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.releases import Delivery
from lti_tool.db.rubrics import Mark
from lti_tool.db.second_looks import LookState, SecondLook
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import clashes, standing
from lti_tool.grading.marking.clashes import Clash
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.release import highlights, parts, released


@dataclass(frozen=True)
class Offer:
    """Answers with the same wording as one that was looked at again, and what the agreed mark would do to them."""

    answer_ids: list[int]
    clash: Clash

    @property
    def lowered(self) -> set[int]:
        regrades = self.clash.regrades
        return {regrade.answer_id for regrade in regrades if regrade.new and regrade.new.points < regrade.old.points}

    @property
    def seal(self) -> str:
        return fingerprint((self.answer_ids, self.clash.seal))


@dataclass(frozen=True)
class Request:
    """A second look as the teacher sees it."""

    look: SecondLook
    question: Question
    #: Where the model finds that criterion's words in the answer.
    passage: highlights.Span | None
    #: The answer's mark on it now, and the colleague who gave it.
    mark: Mark | None
    colleague: str | None
    open: bool
    #: Whether that mark is another result than the student questioned.
    regraded: bool
    #: The state of the student's latest delivery, if that carries this mark.
    delivered: str | None
    #: The agreed mark for all who wrote the same and, if that lowers some, for the others alone.
    offers: list[Offer]
    #: How many more wrote the same, but keep a mark that was chosen for them alone.
    singled_out: int

    @property
    def choices(self) -> list[Mark]:
        """The marks that would give the student something else than she questioned."""
        look = self.look
        if look.criterion.removed or not look.answer.current:
            return []
        marks = look.criterion.marks
        return [mark for mark in marks if not look.was_about(mark.points, self.question.points, mark.feedback)]

    @property
    def seen(self) -> str:
        """Seals the grade that a reply would replace, and the marks to choose from."""
        choices = [(mark.id, mark.points, mark.feedback) for mark in self.choices]
        return fingerprint((self.mark and self.mark.id, self.colleague, self.look.criterion.statement, choices))


def hers(activity: Activity, staff: Viewer) -> Select[SecondLook]:
    """Those about a question that has been removed go with it."""
    in_the_activity = Answer.question_id.in_(activity.question_ids)
    looks = select(SecondLook).join(SecondLook.answer).options(contains_eager(SecondLook.answer))
    return looks.where(SecondLook.activity_id == activity.id, staff.sees(SecondLook.person_id), in_the_activity)


def is_open(db: Session, look: SecondLook) -> bool:
    """An agreement that was undone leaves the request open again."""
    return look.state == LookState.OPEN or (look.state == LookState.AGREED and not _regraded(db, look))


def counts(db: Session, activity: Activity, staff: Viewer) -> dict[str, int]:
    """By state."""
    looks = db.scalars(hers(activity, staff))
    return dict(Counter(LookState.OPEN if is_open(db, look) else look.state for look in looks))


def listed(db: Session, activity: Activity, staff: Viewer, start: int, stop: int) -> list[Request]:
    """The open ones, oldest first, and then the settled ones, newest first."""
    by_reply = (SecondLook.settled_at.desc().nulls_first(), SecondLook.id)
    looks = db.scalars(hers(activity, staff).options(joinedload(SecondLook.person)).order_by(*by_reply))
    in_order = sorted(looks, key=lambda look: not is_open(db, look))
    return described(db, activity, staff, in_order[start:stop])


def described(db: Session, activity: Activity, staff: Viewer, looks: Sequence[SecondLook]) -> list[Request]:
    theirs = released.latest(activity, staff).where(Delivery.person_id.in_({look.person_id for look in looks}))
    deliveries = {delivery.person_id: delivery for delivery in db.scalars(theirs)}
    return [_described(db, staff, look, deliveries.get(look.person_id)) for look in looks]


def clash_of(db: Session, staff: Viewer, look: SecondLook, mark: Mark) -> Clash:
    return clashes.of_giving(db, staff, Scope.ANSWER, [look.answer_id], mark)


def _described(db: Session, staff: Viewer, look: SecondLook, delivery: Delivery | None) -> Request:
    answer = look.answer
    question = db.get_one(Question, answer.question_id)
    mark = _mark_of(db, look)
    stands_now = _standing_of(db, look)
    grader_id = stands_now.grader_id if stands_now else None
    by_a_colleague = grader_id not in (None, staff.id)
    # An agreement that was undone or overtaken on the grading page is offered to nobody else.
    stands = look.state == LookState.AGREED and answer.current and mark and mark.id == look.mark_id
    offers, singled_out = _offers(db, staff, answer, mark) if stands and mark else ([], 0)
    return Request(
        look=look,
        question=question,
        passage=highlights.likeliest(db, question, answer.id, look.criterion_id),
        mark=mark,
        colleague=db.get_one(Person, grader_id).label if by_a_colleague else None,
        open=is_open(db, look),
        regraded=_regraded(db, look),
        delivered=delivery.state if delivery and mark and _carries(delivery, mark) else None,
        offers=offers,
        singled_out=singled_out,
    )


def _offers(db: Session, staff: Viewer, answer: Answer, mark: Mark) -> tuple[list[Offer], int]:
    others = select(Answer.id, standing.yields_to(Scope.WORDING)).outerjoin(Standing, standing.on(mark.criterion))
    others = others.where(Answer.question_id == answer.question_id, Answer.wording == answer.wording)
    others = others.where(Answer.current, Standing.mark_id.is_distinct_from(mark.id), staff.sees(Answer.person_id))
    twins = db.execute(others.order_by(Answer.id)).all()
    answer_ids = [answer_id for answer_id, yields in twins if yields]
    singled_out = len(twins) - len(answer_ids)
    if not answer_ids:
        return [], singled_out
    everyone = Offer(answer_ids, clashes.of_giving(db, staff, Scope.WORDING, answer_ids, mark))
    unharmed = sorted(set(answer_ids) - everyone.lowered)
    if not unharmed or not everyone.lowered:
        return [everyone], singled_out
    the_others = Offer(unharmed, clashes.of_giving(db, staff, Scope.WORDING, unharmed, mark))
    return [everyone, the_others], singled_out


def _mark_of(db: Session, look: SecondLook) -> Mark | None:
    stands = _standing_of(db, look)
    return db.get(Mark, stands.mark_id) if stands else None


def _standing_of(db: Session, look: SecondLook) -> Standing | None:
    return db.get(Standing, (look.answer_id, look.criterion_id), populate_existing=True)


def _regraded(db: Session, look: SecondLook) -> bool:
    mark = _mark_of(db, look)
    maximum = db.get_one(Question, look.answer.question_id).points
    return mark is not None and not look.was_about(mark.points, maximum, mark.feedback)


def _carries(delivery: Delivery, mark: Mark) -> bool:
    criterion = mark.criterion
    its_own = (
        part for part in parts.read(delivery.parts, delivery.answers) if part.question_id == criterion.question_id
    )
    lines = (part.line_on(criterion) for part in its_own)
    return any(line and (line.points, line.feedback) == (mark.points, mark.feedback) for line in lines)
