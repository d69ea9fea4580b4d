"""The students of a Moodle worksheet, who go by a participant number and, under blind marking, by nothing else."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from sqlalchemy import delete, exists, insert, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.database import batches, insert_new
from lti_tool.db.files import PARTICIPANT, WorksheetRow
from lti_tool.grading import forms


def people_for(db: Session, question: Question, names: Mapping[int, str]) -> dict[int, int]:
    """A person id for each participant number: whoever already has that number, or else a stand-in."""
    activity, people = question.activity, _seated(db, question)
    missing = {f"participant {activity.id} {number}": number for number in names if number not in people}
    shared = {"course_id": activity.course_id, "role": PARTICIPANT}
    insert_new(db, Person, [shared | {"lms_id": i, "name": forms.plain(names[n])[:255]} for i, n in missing.items()])
    for lms_id, person_id in db.execute(select(Person.lms_id, Person.id).filter_by(**shared)):
        if lms_id in missing:
            people[missing[lms_id]] = person_id
    return people


def seat(db: Session, question: Question, seats: Mapping[int, dict[str, Any]], seen_at: datetime) -> None:
    """Remember each person's row. Call this before storing their answers."""
    if not seats:
        return
    before = _seated(db, question)
    stand_ins = set(db.scalars(select(Person.id).filter_by(course_id=question.activity.course_id, role=PARTICIPANT)))
    outdated = list(seats)
    for person_id, row in seats.items():
        if (holder := before.get(row["number"], person_id)) != person_id:
            outdated.append(holder)
            if holder in stand_ins:
                _reveal(db, question, holder, person_id)
    for people in batches(outdated):
        db.execute(delete(WorksheetRow).filter_by(question_id=question.id).where(WorksheetRow.person_id.in_(people)))
    shared = {"question_id": question.id, "seen_at": seen_at}
    rows = [row | shared | {"person_id": p, "number": str(row["number"])} for p, row in seats.items()]
    db.execute(insert(WorksheetRow), rows)


def _seated(db: Session, question: Question) -> dict[int, int]:
    rows = select(WorksheetRow.number, WorksheetRow.person_id).filter_by(question_id=question.id)
    return {int(number): person_id for number, person_id in db.execute(rows)}


def _reveal(db: Session, question: Question, stand_in: int, person_id: int) -> None:
    """A later worksheet says who a participant is. The answer becomes theirs, and keeps its grade."""
    moved: dict[str, object] = {"person_id": person_id}
    if db.scalar(select(exists().where(Answer.question_id == question.id, Answer.person_id == person_id))):
        moved["current"] = False
    db.execute(update(Answer).filter_by(question_id=question.id, person_id=stand_in).values(moved))
