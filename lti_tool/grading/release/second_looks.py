"""Second looks: a student asks, and the teacher agrees or declines. A new grade goes out only by a release."""

from sqlalchemy import select, tuple_
from sqlalchemy.orm import Session, aliased

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.base import now
from lti_tool.db.courses import Person
from lti_tool.db.database import insert_new
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.locks import lock
from lti_tool.db.releases import Delivery
from lti_tool.db.rubrics import Mark
from lti_tool.db.second_looks import LookState, SecondLook
from lti_tool.grading.marking import decisions, marks
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.release import look_states, previews, releases, results
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms

MOST_CHARS = 1000

_CHANGED = N_("Someone graded these answers since you opened this page. Look again.")


def ask(db: Session, question: Question, student: Person, criterion_id: int | None, reason: str) -> None:
    """Once per answer and criterion, which need not be named if there is one. Asking twice changes nothing."""
    result = results.result_of(db, question.activity, student.id)
    graded = result.questions.get(question.id) if result else None
    if graded is None or graded.answer_id is None:
        raise UserError(N_("You can ask for a second look once your answer has a grade."))
    asked = [look.asked.criterion_id for look in graded.looks]
    if criterion_id is None and len(graded.part.lines) == 1:
        criterion_id = next(iter([*asked, *graded.disputable]), None)
    if criterion_id in asked:
        return
    if criterion_id not in graded.disputable:
        raise UserError(N_("Choose what your teacher should look at again."))
    line = graded.disputable[criterion_id]
    row = {
        "activity_id": question.activity_id,
        "person_id": student.id,
        "answer_id": graded.answer_id,
        "criterion_id": criterion_id,
        "reason": forms.text(reason, MOST_CHARS, missing=N_("Say why your answer deserves a second look.")),
        "statement": line.statement,
        "points": line.points,
        "maximum": graded.part.maximum,
        "feedback": line.feedback,
    }
    insert_new(db, SecondLook, [row])


def find(db: Session, activity: Activity, staff: Viewer, look_id: int) -> SecondLook | None:
    return db.scalar(look_states.hers(activity, staff).where(SecondLook.id == look_id))


def agree(db: Session, look: SecondLook, author: Viewer, mark_id: int | None, seen: str | None) -> None:
    """`seen` is the `Request.seen` of the page on which she chose."""
    question = _hold(db, look, author)
    if not _awaits(db, look, same_reply=look.state == LookState.AGREED and look.mark_id == mark_id):
        return
    mark = marks.of(question, mark_id)
    (request,) = look_states.described(db, question.activity, author, [look])
    if not look.answer.current:
        raise UserError(N_("The student has a newer answer. Grade that on the question's page."))
    if seen != request.seen:
        raise UserError(_CHANGED)
    if mark not in request.choices:
        raise UserError(N_("The student already has these points and this feedback. Choose another mark, or decline."))
    shown = look_states.clash_of(db, author, look, mark)
    decisions.give(db, question, author, Scope.ANSWER, [look.answer_id], mark, confirmed=shown.seal)
    _agreed(look, mark)


def decline(db: Session, look: SecondLook, author: Viewer, note: str) -> None:
    _hold(db, look, author)
    if not _awaits(db, look, same_reply=look.state == LookState.DECLINED and look.note == forms.plain(note)):
        return
    look.note = forms.text(note, MOST_CHARS, missing=N_("Tell the student why the grade stands."))
    look.state = LookState.DECLINED
    look.mark_id = None
    look.settled_at = now()


def extend(db: Session, look: SecondLook, author: Viewer, seal: str) -> None:
    """Give the agreed mark to the answers that the page offered with `seal`. That settles their own requests too."""
    question = _hold(db, look, author)
    (request,) = look_states.described(db, question.activity, author, [look])
    if not request.offers and request.mark and request.mark.id == look.mark_id:
        # Everyone has it already, as after a double click.
        return
    offer = next((offer for offer in request.offers if offer.seal == seal), None)
    if offer is None:
        raise UserError(_CHANGED)
    mark = marks.of(question, look.mark_id)
    theirs = look_states.hers(question.activity, author)
    theirs = theirs.where(Answer.wording == look.answer.wording, SecondLook.criterion_id == look.criterion_id)
    unanswered = [other for other in db.scalars(theirs) if look_states.is_open(db, other)]
    decisions.give(db, question, author, Scope.WORDING, offer.answer_ids, mark, confirmed=offer.clash.seal)
    for other in unanswered:
        if other.answer_id in offer.answer_ids and not other.was_about(mark.points, question.points, mark.feedback):
            _agreed(other, mark)


def unreleased(db: Session, activity: Activity, staff: Viewer) -> previews.Preview:
    """The new totals of those who asked, and of those who got an agreed mark with them. Nobody gets a first grade."""
    asked = aliased(Answer)
    replied = select(SecondLook).where(SecondLook.activity_id == activity.id, SecondLook.state != LookState.OPEN)
    agreed = replied.with_only_columns(asked.question_id, asked.wording, SecondLook.mark_id)
    agreed = agreed.join(asked, SecondLook.answer)
    got_an_agreed_mark = tuple_(Answer.question_id, Answer.wording, Standing.mark_id).in_(agreed)
    had_an_agreement = Answer.id.in_(replied.with_only_columns(SecondLook.answer_id).filter_by(state=LookState.AGREED))
    regraded = (
        select(Answer.person_id)
        .outerjoin(Standing)
        .where(
            Answer.current,
            Answer.question_id.in_(activity.question_ids),
            got_an_agreed_mark | had_an_agreement,
            Answer.person_id.in_(select(Delivery.person_id).filter_by(activity_id=activity.id)),
        )
    )
    return previews.preview(db, activity, staff, only=set(db.scalars(regraded)))


def release(db: Session, activity: Activity, author: Viewer, seal: str) -> None:
    releases.release_shown(db, activity, author, unreleased(db, activity, author), seal)


def _agreed(look: SecondLook, mark: Mark) -> None:
    look.state = LookState.AGREED
    look.mark_id = mark.id
    look.settled_at = now()


def _hold(db: Session, look: SecondLook, author: Viewer) -> Question:
    if look.person_id == author.id:
        raise UserError(N_("This request is your own. A colleague can reply to it."))
    question = db.get_one(Question, look.answer.question_id)
    lock(db, question)
    db.expire(look.answer)
    db.expire(look)
    return question


def _awaits(db: Session, look: SecondLook, *, same_reply: bool) -> bool:
    """Whether it is open. Sending the reply that it has, as by a double click, is no fault; sending another is."""
    if look_states.is_open(db, look):
        return True
    if same_reply:
        return False
    raise UserError(N_("This request already has a reply."))
