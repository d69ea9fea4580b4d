"""Grades as the files that Moodle and Canvas import."""

from dataclasses import dataclass, field

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.courses import Person
from lti_tool.db.files import WorksheetRow
from lti_tool.files.output.canvas_gradebook import gradebook_file
from lti_tool.files.output.csv_output import csv_bytes
from lti_tool.files.reports.moodle_worksheet import Entry, filled_worksheet
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.release import previews
from lti_tool.grading.release.totals import Total
from lti_tool.grading.sources import takings
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms

#: In characters: the most that an LMS takes.
_LONGEST_TITLE = 255
_NOTHING_YET = N_("There is no grade to put in this file yet.")


@dataclass
class Worksheet:
    """What would go back to the Moodle assignment that a question's answers came from."""

    question: Question
    #: None for an assignment that is graded on a scale.
    maximum: float | None = None
    fresh: list[Entry] = field(default_factory=list)
    #: For students who had a grade or feedback in Moodle when the worksheet was downloaded.
    replacing: list[Entry] = field(default_factory=list)
    ungraded: int = 0
    locked: int = 0


def worksheets(db: Session, activity: Activity, staff: Viewer) -> list[Worksheet]:
    sheets = {question.id: Worksheet(question) for question in activity.questions}
    seats = select(WorksheetRow).where(WorksheetRow.question_id.in_(sheets), staff.sees(WorksheetRow.person_id))
    rows = db.scalars(seats.order_by(WorksheetRow.seen_at, WorksheetRow.person_id)).all()
    # Only the worksheet's own question goes back, so a missing answer to another counts for nothing.
    totals = previews.preview(db, activity, staff, missing_as_zero=True).complete if rows else {}
    for row in rows:
        sheet = sheets[row.question_id]
        sheet.maximum = row.maximum
        entry = _entry(row, totals.get(row.person_id))
        if entry is None:
            sheet.ungraded += 1
        elif row.locked:
            sheet.locked += 1
        elif row.graded:
            sheet.replacing.append(entry)
        else:
            sheet.fresh.append(entry)
    used = {row.question_id for row in rows}
    return [sheet for question_id, sheet in sheets.items() if question_id in used]


def worksheet_file(db: Session, question: Question, staff: Viewer, language: str, *, replace: bool) -> bytes:
    takings.check_settled(db, question.activity)
    entries = []
    for sheet in worksheets(db, question.activity, staff):
        if sheet.question is question:
            entries = sheet.fresh + sheet.replacing if replace else sheet.fresh
    if not entries:
        raise UserError(_NOTHING_YET)
    return csv_bytes(filled_worksheet(entries, language))


def canvas_grades(
    db: Session, activity: Activity, staff: Viewer, *, missing_as_zero: bool = False
) -> list[tuple[Person, Total]]:
    """The complete grades of students whose Canvas id is known. An id would give away an anonymous student."""
    if activity.anonymous:
        return []
    preview = previews.preview(db, activity, staff, missing_as_zero=missing_as_zero)
    totals = {person_id: total for person_id, total in preview.complete.items() if person_id not in preview.held}
    people = select(Person).filter_by(course_id=activity.course_id).where(Person.native_id.is_not(None))
    return [(person, totals[person.id]) for person in db.scalars(people.order_by(Person.name)) if person.id in totals]


def canvas_file(
    db: Session, activity: Activity, staff: Viewer, title: str, out_of: str, *, missing_as_zero: bool
) -> bytes:
    takings.check_settled(db, activity)
    title = forms.text(title, _LONGEST_TITLE, missing=N_("Give the column a title."))
    title = " ".join(title.split())
    maximum = forms.number(out_of, 0.01, forms.MOST_POINTS)
    grades = [
        (activity.name_of(person), person.native_id or "", total.points / (total.maximum or 1) * maximum)
        for person, total in canvas_grades(db, activity, staff, missing_as_zero=missing_as_zero)
    ]
    if not grades:
        raise UserError(_NOTHING_YET)
    return gradebook_file(title, grades)


def _entry(row: WorksheetRow, total: Total | None) -> Entry | None:
    """The student's grade for the worksheet's question, on the assignment's scale. None if there is none to give."""
    if total is None or not row.maximum:
        return None
    part = next((part for part in total.parts if part["question_id"] == row.question_id), None)
    if part is None:
        return None
    points = part["points"] / part["maximum"] * row.maximum
    feedback = total.comment if len(total.parts) == 1 else part["feedback"]
    return Entry(int(row.number), points, feedback, row.seen_at)
