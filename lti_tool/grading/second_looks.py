"""Second looks: a student asks, and the teacher agrees or declines. A new grade goes out only by a release."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2s
from typing import NamedTuple

from sqlalchemy import Select, func, select, tuple_
from sqlalchemy.orm import Session, aliased, joinedload

from lti_tool.db.activities import Activity, Mark, Question
from lti_tool.db.answers import Answer
from lti_tool.db.base import now
from lti_tool.db.courses import Person
from lti_tool.db.database import insert_new, lock
from lti_tool.db.decisions import Scope
from lti_tool.db.releases import Delivery
from lti_tool.db.second_looks import LookState, SecondLook
from lti_tool.grading import decisions, forms, marks, releases, results
from lti_tool.grading.reach import Viewer
from lti_tool.messages import N_, UserError

MOST_CHARS = 1000

_CHANGED = N_("Someone graded these answers since you opened this page. Look again.")


class Twin(NamedTuple):
    """An answer with the same wording as one that was looked at again, and another mark."""

    id: int
    mark_id: int | None
    scope: int | None


@dataclass(frozen=True)
class Request:
    """A second look as the teacher sees it."""

    look: SecondLook
    #: Whether the student's latest release differs from the one that the request was about.
    released: bool
    #: Those to whom the agreed mark can go too, and how many others keep a mark that was chosen for them alone.
    twins: list[Twin]
    singled_out: int

    @property
    def seal(self) -> str:
        return blake2s(repr(self.twins).encode(), digest_size=8).hexdigest()


def ask(db: Session, question: Question, student: Person, reason: str) -> None:
    """Once per answer. Asking twice, as by a double click, changes nothing."""
    result = results.result_of(db, question.activity, student.id)
    part = result.parts.get(question.id) if result else None
    if part is None or part.answer_id is None:
        raise UserError(N_("You can ask for a second look once your answer has a grade."))
    row = {
        "activity_id": question.activity_id,
        "person_id": student.id,
        "answer_id": part.answer_id,
        "reason": forms.text(reason, MOST_CHARS, missing=N_("Say why your answer deserves a second look.")),
        "points": part.points,
        "feedback": part.feedback,
    }
    insert_new(db, SecondLook, [row])


def counts(db: Session, activity: Activity, staff: Viewer) -> dict[str, int]:
    """By state."""
    counted = _hers(activity, staff).with_only_columns(SecondLook.state, func.count()).group_by(SecondLook.state)
    return dict(db.execute(counted).all())


def listed(db: Session, activity: Activity, staff: Viewer, start: int, stop: int) -> list[Request]:
    """The open ones, oldest first, and then the settled ones, newest first."""
    order = (SecondLook.settled_at.desc().nulls_first(), SecondLook.id)
    query = _hers(activity, staff).options(joinedload(SecondLook.person)).order_by(*order).slice(start, stop)
    return _described(db, activity, staff, db.scalars(query).all())


def find(db: Session, activity: Activity, staff: Viewer, look_id: int) -> SecondLook | None:
    return db.scalar(_hers(activity, staff).filter_by(id=look_id))


def agree(db: Session, look: SecondLook, author: Viewer, mark_id: int | None, seen_mark_id: int | None) -> None:
    question = _hold_open(db, look)
    mark = marks.of(question, mark_id)
    if not look.answer.current:
        raise UserError(N_("The student has a newer answer. Grade that on the question's page."))
    if look.answer.mark_id != seen_mark_id:
        raise UserError(_CHANGED)
    if not _changes(look, mark):
        raise UserError(N_("The student already has these points and this feedback. Choose another mark, or decline."))
    decisions.record(db, question, author, Scope.ANSWER, [look.answer_id], mark)
    look.state, look.mark_id, look.settled_at = LookState.AGREED, mark.id, now()


def decline(db: Session, look: SecondLook, note: str) -> None:
    _hold_open(db, look)
    look.note = forms.text(note, MOST_CHARS, missing=N_("Tell the student why the grade stands."))
    look.state, look.settled_at = LookState.DECLINED, now()


def extend(db: Session, look: SecondLook, author: Viewer, seal: str) -> None:
    """Give the agreed mark to the answers that the page offered with `seal`. That settles their own requests too."""
    question = _hold(db, look)
    (request,) = _described(db, question.activity, author, [look])
    if not request.twins or request.seal != seal:
        raise UserError(_CHANGED)
    mark, ids = marks.of(question, look.mark_id), {twin.id for twin in request.twins}
    decisions.record(db, question, author, Scope.WORDING, sorted(ids), mark)
    for other in db.scalars(_hers(question.activity, author).filter_by(state=LookState.OPEN)).all():
        if other.answer_id in ids and _changes(other, mark):
            other.state, other.mark_id, other.settled_at = LookState.AGREED, mark.id, now()


def unreleased(db: Session, activity: Activity, staff: Viewer) -> releases.Preview:
    """The new totals of those whom a second look has regraded. Nobody gets a first grade this way."""
    asked = aliased(Answer)
    agreed = select(asked.question_id, asked.wording, SecondLook.mark_id).join(asked, SecondLook.answer)
    regraded = select(Answer.person_id).where(
        Answer.current,
        Answer.question_id.in_([question.id for question in activity.questions]),
        tuple_(Answer.question_id, Answer.wording, Answer.mark_id).in_(
            agreed.where(SecondLook.activity_id == activity.id)
        ),
        Answer.person_id.in_(select(Delivery.person_id).filter_by(activity_id=activity.id)),
    )
    people = set(db.scalars(regraded))
    ready = releases.preview(db, activity, staff).ready if people else {}
    return releases.Preview({person_id: total for person_id, total in ready.items() if person_id in people})


def release(db: Session, activity: Activity, author: Viewer, seal: str) -> None:
    lock(db, activity)
    shown = unreleased(db, activity, author)
    if shown.ready and shown.seal != seal:
        raise UserError(N_("Grades changed since this preview was made. Check it again, then release."))
    releases.release_for(db, activity, author, list(shown.ready))


def _hers(activity: Activity, staff: Viewer) -> Select[SecondLook]:
    return select(SecondLook).where(SecondLook.activity_id == activity.id, staff.sees(SecondLook.person_id))


def _changes(look: SecondLook, mark: Mark) -> bool:
    return (mark.points, mark.feedback) != (look.points, look.feedback)


def _hold(db: Session, look: SecondLook) -> Question:
    question = db.get_one(Question, look.answer.question_id)
    lock(db, question)
    db.expire(look.answer)
    db.expire(look)
    return question


def _hold_open(db: Session, look: SecondLook) -> Question:
    question = _hold(db, look)
    if look.state != LookState.OPEN:
        raise UserError(N_("This request already has a reply."))
    return question


def _described(db: Session, activity: Activity, staff: Viewer, looks: Sequence[SecondLook]) -> list[Request]:
    # An agreement that was undone or overtaken on the grading page is offered to nobody else.
    standing = [look for look in looks if look.mark_id and look.mark_id == look.answer.mark_id]
    same = select(Answer.question_id, Answer.wording, Answer.id, Answer.mark_id, Answer.scope).where(
        Answer.current,
        Answer.question_id.in_({look.answer.question_id for look in standing}),
        Answer.wording.in_({look.answer.wording for look in standing}),
        staff.sees(Answer.person_id),
    )
    alike = defaultdict(list)
    for question_id, wording, id_, mark_id, scope in db.execute(same.order_by(Answer.id)):
        alike[question_id, wording].append(Twin(id_, mark_id, scope))
    latest = releases.latest_deliveries(activity).where(Delivery.person_id.in_({look.person_id for look in looks}))
    given = {
        (delivery.person_id, part["question_id"]): (part["points"], part["feedback"])
        for delivery in db.scalars(latest)
        for part in delivery.parts
    }

    requests = []
    for look in looks:
        twins = alike[look.answer.question_id, look.answer.wording] if look in standing else []
        others = [twin for twin in twins if twin.mark_id != look.mark_id]
        offered = [twin for twin in others if (twin.scope or 0) <= Scope.WORDING]
        released = given.get((look.person_id, look.answer.question_id)) != (look.points, look.feedback)
        requests.append(Request(look, released, offered, len(others) - len(offered)))
    return requests
