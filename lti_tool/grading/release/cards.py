"""One student's answers as they are graded now, for the teacher who has her in the office."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Standing
from lti_tool.grading.marking import grades, remarks
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.release import highlights, parts


@dataclass(frozen=True)
class Card:
    question: Question
    answer: Answer
    part: parts.Part
    complete: bool
    #: By criterion id: the mark's id, the colleague who gave it, and the passage.
    mark_ids: dict[int | None, int | None]
    colleagues: dict[int, str]
    spans: dict[int, highlights.Span]
    #: The `remarks.seal` of its adjustment and comment.
    seen: str


def of(db: Session, activity: Activity, staff: Viewer, student: Person) -> list[Card]:
    """In the order of the questions that she answered."""
    hers = Answer.current & (Answer.person_id == student.id) & Answer.question_id.in_(activity.question_ids)
    answers = {answer.question_id: answer for answer in db.scalars(select(Answer).where(hers))}
    markings = grades.markings(db, hers)
    cards = []
    for question in activity.questions:
        if answer := answers.get(question.id):
            cards.append(_card(db, staff, question, answer, markings.get(answer.id, grades.Marking())))
    return cards


def _card(db: Session, staff: Viewer, question: Question, answer: Answer, marking: grades.Marking) -> Card:
    scheme = grades.Scheme(question)
    part = parts.part_of(question, scheme, marking)
    graders = select(Standing.criterion_id, Person).join(Person, Person.id == Standing.grader_id)
    others = db.execute(graders.where(Standing.answer_id == answer.id, Standing.grader_id != staff.id))
    return Card(
        question=question,
        answer=answer,
        part=part,
        complete=scheme.is_complete(marking),
        mark_ids={line.criterion_id: line.mark_id for line in part.lines},
        colleagues={criterion_id: grader.label for criterion_id, grader in others},
        spans=highlights.spans(db, question, answer.id, part.lines),
        seen=remarks.seal(marking.adjustment, marking.comment),
    )
