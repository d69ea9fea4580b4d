"""The students of a Moodle worksheet, who go by a participant number and, under blind marking, by nothing else."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import delete, exists, insert, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.database import insert_new
from lti_tool.db.decisions import DecidedAnswer
from lti_tool.db.files import PARTICIPANT, WorksheetRow
from lti_tool.db.graph import belonging_to, delete_rows
from lti_tool.db.takings import TakenAnswer
from lti_tool.grading.uploading.uploads import LONGEST_NAME
from lti_tool.runtime import forms

#: A `WorksheetRow` as plain data: `number`, `maximum`, `graded`, `locked`, and `seen_at` in ISO format.
Seat = dict[str, Any]


def seats(db: Session, question_id: int) -> dict[int, Seat]:
    """By person id."""
    rows = db.execute(select(WorksheetRow.__table__).filter_by(question_id=question_id))
    return {
        row.person_id: {
            "number": int(row.number),
            "maximum": row.maximum,
            "graded": row.graded,
            "locked": row.locked,
            "seen_at": row.seen_at.isoformat(),
        }
        for row in rows
    }


def set_seats(db: Session, question_id: int, given: Mapping[int, Seat | None]) -> None:
    if not given:
        return
    db.connection().execute(
        delete(WorksheetRow).where(WorksheetRow.question_id == question_id, WorksheetRow.person_id.in_(given))
    )
    rows = [_columns(seat) | {"person_id": person_id} for person_id, seat in given.items() if seat]
    if rows:
        db.connection().execute(insert(WorksheetRow).values(question_id=question_id), rows)


def stand_ins(db: Session, activity: Activity) -> dict[int, int]:
    """The person ids of those who stand for the activity's unnamed participants, by number."""
    prefix = _prefix(activity)
    own = select(Person.lms_id, Person.id).filter_by(course_id=activity.course_id, role=PARTICIPANT)
    rows = db.execute(own.where(Person.lms_id.startswith(prefix)))
    return {int(lms_id.removeprefix(prefix)): person_id for lms_id, person_id in rows}


def add_stand_ins(db: Session, activity: Activity, names: Mapping[int, str]) -> dict[int, int]:
    """A person id for each of these participant numbers."""
    numbers = {f"{_prefix(activity)}{number}": number for number in names}
    shared = {"course_id": activity.course_id, "role": PARTICIPANT}
    rows = []
    for lms_id, number in numbers.items():
        name = forms.plain(names[number])[:LONGEST_NAME]
        rows.append(shared | {"lms_id": lms_id, "name": name})
    insert_new(db, Person, rows)
    added = select(Person.lms_id, Person.id).filter_by(**shared).where(Person.lms_id.in_(numbers))
    return {numbers[lms_id]: person_id for lms_id, person_id in db.execute(added)}


def reveal(db: Session, question_id: int, stand_in: int, person_id: int) -> list[int]:
    """A later worksheet says who a participant is. The answers become theirs, with their grades. Returns their ids."""
    theirs = update(Answer).filter_by(question_id=question_id, person_id=stand_in).values(person_id=person_id)
    return list(db.connection().scalars(theirs.returning(Answer.id)))


def conceal(db: Session, stand_in: int, answer_ids: Sequence[int]) -> None:
    """Undo `reveal`."""
    revealed = update(Answer).where(Answer.id.in_(answer_ids), exists().where(Person.id == stand_in))
    db.connection().execute(revealed.values(person_id=stand_in))


def drop_unused(db: Session, person_ids: Sequence[int]) -> None:
    """Delete those of these people who are stand-ins with nothing left to stand for. The log keeps its own."""
    own_answer = exists().where(Answer.person_id == Person.id)
    in_use = (
        own_answer.where(Answer.current)
        | own_answer.where(DecidedAnswer.answer_id == Answer.id)
        | exists().where(WorksheetRow.person_id == Person.id)
        | exists().where(TakenAnswer.person_id == Person.id)
    )
    unused = db.scalars(select(Person.id).where(Person.id.in_(person_ids), Person.role == PARTICIPANT, ~in_use)).all()
    if unused:
        delete_rows(db, belonging_to(Person.metadata.tables["person"], Person.id.in_(unused)))


def _columns(seat: Seat) -> dict[str, Any]:
    return seat | {"number": str(seat["number"]), "seen_at": datetime.fromisoformat(seat["seen_at"])}


def _prefix(activity: Activity) -> str:
    return f"participant {activity.id} "
