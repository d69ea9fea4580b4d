"""Grading one student at a time: finding her by name, and changing her answers."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Scope
from lti_tool.db.locks import lock
from lti_tool.grading.marking import clashes, decisions, marks, remarks, standing
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms


@dataclass(frozen=True)
class Found:
    name: str
    #: Tells namesakes apart. Empty where students are anonymous.
    email: str
    #: One of her answers, by which addresses name her. Her own id is the same in activities that are not anonymous.
    answer_id: int
    ungraded: int


@dataclass(frozen=True)
class TypedRemark:
    adjustment: str
    comment: str
    #: The `remarks.seal` of the one that the form showed.
    seen: str


@dataclass(frozen=True)
class Change:
    """What a teacher changed of one answer."""

    answer_id: int
    mark_ids: Sequence[int]
    remark: TypedRemark | None


def search(db: Session, activity: Activity, staff: Viewer, words: str) -> list[Found]:
    """The students with an answer whose name or email has all the words, in the order of their names."""
    counts = (func.min(Answer.id), func.count().filter(~standing.is_graded()))
    hers = select(Person, *counts).join(Answer, Answer.person_id == Person.id).group_by(Person.id)
    hers = hers.where(Answer.current, Answer.question_id.in_(activity.question_ids), staff.sees(Answer.person_id))
    wanted = _folded(words).split()
    found = []
    for person, answer_id, ungraded in db.execute(hers):
        student = Found(activity.name_of(person), "" if activity.anonymous else person.email, answer_id, ungraded)
        known_as = _folded(f"{student.name} {student.email}")
        if all(word in known_as for word in wanted):
            found.append(student)
    return sorted(found, key=lambda student: _folded(student.name))


def author_of(db: Session, activity: Activity, staff: Viewer, answer_id: int) -> Person | None:
    """Who wrote this answer, in whichever version, if the viewer may see her."""
    wrote_it = select(Person).join(Answer, Answer.person_id == Person.id).where(Answer.id == answer_id)
    return db.scalar(wrote_it.where(Answer.question_id.in_(activity.question_ids), staff.sees(Answer.person_id)))


def change(
    db: Session, activity: Activity, author: Viewer, student: Person, changes: Sequence[Change], confirmed: str | None
) -> None:
    """Her marks become exceptions for this student alone. She is asked before any replaces a colleague's."""
    lock(db, *activity.questions)
    planned = []
    for wanted in changes:
        question, answer = _current(db, activity, student, wanted.answer_id)
        gifts = [(marks.of(question, mark_id), [answer.id]) for mark_id in wanted.mark_ids]
        planned.append((wanted, question, answer, gifts, decisions.clash_of(db, author, Scope.ANSWER, gifts)))
    sum((clash for *_, clash in planned), clashes.Clash()).with_colleagues.check(confirmed)
    for wanted, question, answer, gifts, clash in planned:
        decisions.give_together(db, question, author, Scope.ANSWER, gifts, confirmed=clash.seal)
        if typed := wanted.remark:
            with forms.field(f"remark-{answer.id}"):
                remarks.save(db, question, author, answer, typed.adjustment, typed.comment, seen=typed.seen)


def _current(db: Session, activity: Activity, student: Person, answer_id: int) -> tuple[Question, Answer]:
    hers = select(Answer).filter_by(id=answer_id, person_id=student.id, current=True)
    answer = db.scalar(hers.where(Answer.question_id.in_(activity.question_ids)))
    if answer is None:
        raise UserError(N_("An answer has changed since you opened this page, so nothing was saved. Look again."))
    return db.get_one(Question, answer.question_id), answer


def _folded(text: str) -> str:
    """Without case or accents, so that "nicolo" finds Nicolò."""
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter)
    ).casefold()
