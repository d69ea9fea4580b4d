"""A file of answers that waits in its preview, and whom its rows belong to."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Upload
from lti_tool.db.base import now
from lti_tool.db.courses import Person
from lti_tool.db.files import UploadedFile, UploadSummary
from lti_tool.files import Row, Sheet
from lti_tool.files.identities import is_name
from lti_tool.files.limits import MAX_KEPT_BYTES
from lti_tool.files.reports import canvas_submissions, form_table, moodle_submissions, moodle_worksheet
from lti_tool.files.sheet import AttachedFile, LeftOut
from lti_tool.grading.intake.attachments import Enclosure
from lti_tool.grading.intake.versions import Incoming
from lti_tool.grading.people.roster import Directory
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.release import columns
from lti_tool.grading.sources import takings
from lti_tool.jobs import tasks
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms
from nlp.rubrics.types import Level

#: An upload that nobody confirms is dropped after this long.
LIFETIME = timedelta(days=1)
#: The preview has a card for each. It is above an activity's limit, since some may be left out.
MOST_QUESTIONS = 200
#: In seconds: thirty years. A file with no date of its own says 1970.
_OLDEST = 10**9
#: Characters that are kept of a file's or a participant's name.
LONGEST_NAME = 255

ALREADY_TAKEN = N_("These answers have already been taken.")
_AMBIGUOUS = N_("Several students have this address or id.")
_STRANGER = N_("Not a student of this course.")
_NAMED = N_("Names are never matched. The row needs an email address or an LMS id.")
_NOBODY = N_("The row does not say whose it is.")
_CONTRADICTORY = N_("This student has different rows for the same question.")

#: A row of the file, as `Upload.rows` keeps it.
FileRow = dict[str, Any]
#: One of a rubric's: `statement` and `points`. Once it is taken, also the `id` of its criterion.
Item = dict[str, Any]


@dataclass
class Section:
    """The rows of one question in the file."""

    prompt: str
    key: list[str]
    points: float
    #: It seems to have no written answers, and is left out unless she chooses otherwise.
    optional: bool = False
    #: Its points are out of the section's.
    rubric: list[Item] = field(default_factory=list)
    #: The row of each matched student, by person id.
    rows: dict[int, FileRow] = field(default_factory=dict)
    #: A worksheet's rows that cannot be matched to the roster, by participant number.
    numbered: dict[int, FileRow] = field(default_factory=dict)


@dataclass(frozen=True)
class Matching:
    upload: Upload
    summary: UploadSummary
    sections: list[Section]
    left_out: list[LeftOut]
    #: The ids of those who, by this worksheet, have handed nothing in.
    without_work: set[int]

    @property
    def students(self) -> list[str]:
        """What the file calls each student whose answers would be taken."""
        on_roster = {key: row["student"] for section in self.sections for key, row in section.rows.items()}
        numbered = {key: row["student"] for section in self.sections for key, row in section.numbered.items()}
        return [*on_roster.values(), *numbered.values()]

    def incoming(self, row: FileRow) -> Incoming:
        loss: Any = self.summary.loss
        return Incoming(row["answer"], Enclosure(fingerprint=row.get("fingerprint")), loss)

    def undealt(self, section: Section) -> set[int]:
        """The students whose attempt at a quiz did not have this question."""
        return self._whole_attempts - set(section.rows)

    @cached_property
    def _whole_attempts(self) -> set[int]:
        """Where part of an attempt was left out, a missing answer may have been lost."""
        if not self.summary.quiz:
            return set()
        partial = {row.line for row in self.left_out}
        rows = (item for section in self.sections for item in section.rows.items())
        return {person_id for person_id, row in rows if row["line"] not in partial}


class _Owner(NamedTuple):
    """Whose answer a row is, and to which of the file's questions."""

    place: int
    on_roster: bool
    #: A person's id or, for someone who is not on the roster, a participant number.
    key: int


def check_open(activity: Activity, staff: Viewer) -> None:
    if activity.pulled:
        raise UserError(
            N_("This activity's answers come from the LMS, so it takes no file. Add another activity for it.")
        )
    if staff.limited:
        raise UserError(N_("A file can hold any student of the course, so only staff who see them all can upload one."))


def awaits_file(db: Session, activity: Activity) -> bool:
    """Only "Start from a file" gives an activity a gradebook column before it has a question."""
    return not (activity.questions or activity.pulled) and columns.of(db, activity) is not None


def receive(db: Session, activity: Activity, sheet: Sheet, filename: str, file_age: int) -> Upload:
    """Keep what was read, and fetch the roster to match it to. An archive's files are committed in pieces."""
    if not any((row.student and row.identified) or row.seat for row in sheet.rows):
        raise UserError(_lacks_identity(sheet))
    if len(sheet.by_question()) > MOST_QUESTIONS and sheet.optional:
        sheet.drop_optional()
        sheet.warn(N_("Questions without free text are left out: %(count)s."), count=len(sheet.optional))
    questions = sheet.by_question()
    if len(questions) > MOST_QUESTIONS:
        raise UserError(N_("The file has more than %(most)s different questions."), most=MOST_QUESTIONS)
    files = _KeptFiles()
    upload = Upload(
        activity_id=activity.id,
        filename=forms.plain(filename[-LONGEST_NAME:]) or "?",
        file_age=min(max(file_age, 0), _OLDEST),
        rows=[_file_row(row, place, files) for place, own in enumerate(questions.values()) for row in own],
    )
    db.add(upload)
    db.flush()
    upload_id = upload.id
    files.store(db, upload_id)
    db.add(_summary(upload_id, sheet, questions))
    tasks.request(db, tasks.Kind.ROSTER, activity.course_id)
    return upload


def match(db: Session, activity: Activity, upload: Upload) -> Matching:
    kept = select(UploadSummary, Upload.rows).join(Upload).where(Upload.id == upload.id)
    summary, file_rows = db.execute(kept).first() or (None, [])
    if summary is None:
        raise UserError(ALREADY_TAKEN)
    directory = Directory(db, activity.course)
    sections = [Section(**about) for about in summary.questions]
    left_out = {LeftOut(**row) for row in summary.left_out}
    without_work = _without_work(left_out, directory)

    by_number = _going_by_number(db, activity, file_rows, directory)
    found: defaultdict[_Owner, list[FileRow]] = defaultdict(list)
    for row in file_rows:
        people = directory.find(row["student"]) if row["identified"] else set()
        if len(people) == 1:
            found[_Owner(row["question"], on_roster=True, key=min(people))].append(row)
        elif row["seat"] and (people or row["seat"]["number"] in by_number):
            found[_Owner(row["question"], on_roster=False, key=row["seat"]["number"])].append(row)
        else:
            left_out.add(LeftOut(row["line"], row["student"], _why_unmatched(row, people)))
    for owner, rows in found.items():
        different = {(row["answer"], row["score"], *row.get("ticks", ())) for row in rows}
        if len(different) > 1:
            left_out.update(LeftOut(row["line"], row["student"], _CONTRADICTORY) for row in rows)
        elif owner.on_roster:
            sections[owner.place].rows[owner.key] = rows[0]
        else:
            sections[owner.place].numbered[owner.key] = rows[0]
    in_order = sorted(left_out, key=lambda row: (row.line, row.reason))
    return Matching(upload, summary, sections, in_order, without_work)


def _why_unmatched(row: FileRow, people: set[int]) -> str:
    if people or row.get("shared_address"):
        return _AMBIGUOUS
    if not row["student"]:
        return _NOBODY
    return _NAMED if is_name(row["student"]) or not row["identified"] else _STRANGER


def check_roster(db: Session, activity: Activity) -> None:
    if tasks.is_busy(db, tasks.Kind.ROSTER, activity.course_id):
        raise UserError(N_("The list of students has not arrived yet. Try again in a moment."))


def forget_expired(db: Session) -> None:
    db.execute(delete(Upload).where(Upload.created_at < now() - LIFETIME))


class _KeptFiles:
    """Numbers an archive's pictures and files. Past the limit, an answer's page says to look in the LMS."""

    def __init__(self) -> None:
        self._numbers: dict[AttachedFile, int] = {}
        self._bytes = 0

    def add(self, row: Row) -> FileRow:
        size = sum(len(file.content) for file in row.files)
        if self._bytes + size > MAX_KEPT_BYTES:
            return {}
        self._bytes += size
        numbers = [self._numbers.setdefault(file, len(self._numbers)) for file in row.files]
        return {"files": numbers, "bytes": size}

    def store(self, db: Session, upload_id: int) -> None:
        for piece in takings.pieces(list(self._numbers), lambda file: len(file.content)):
            db.commit()
            db.execute(insert(UploadedFile).values(upload_id=upload_id), list(map(self._columns, piece)))

    def _columns(self, file: AttachedFile) -> dict[str, object]:
        name = forms.plain(file.name)[-LONGEST_NAME:]
        return {"number": self._numbers[file], "name": name, "content": file.content}


def _file_row(row: Row, place: int, files: _KeptFiles) -> FileRow:
    kept = {
        "line": row.line,
        "question": place,
        "student": forms.plain(row.student),
        "identified": row.identified,
        "answer": forms.plain(row.answer),
        "score": row.score,
        "seat": row.seat and asdict(row.seat),
    }
    if row.ticks:
        kept["ticks"] = row.ticks
    if row.shared_address:
        kept["shared_address"] = True
    if row.fingerprint:
        kept |= {"fingerprint": row.fingerprint} | files.add(row)
    return kept


def _summary(upload_id: int, sheet: Sheet, questions: dict[str, list[Row]]) -> UploadSummary:
    about = [
        {
            "prompt": forms.plain(prompt),
            "key": own[0].key,
            "points": round(sheet.points.get(prompt, 0), 2) or 1,
            "optional": prompt in sheet.optional,
            "rubric": [_item(criterion.levels[0]) for criterion in own[0].rubric],
        }
        for prompt, own in questions.items()
    ]
    return UploadSummary(
        upload_id=upload_id,
        kind=sheet.kind,
        quiz=sheet.quiz,
        loss=sheet.loss,
        questions=about,
        warnings=sheet.warnings,
        left_out=[vars(row) for row in sheet.left_out],
    )


def _item(level: Level) -> Item:
    return {"statement": forms.plain(level.statement), "points": level.points}


def _without_work(left_out: set[LeftOut], directory: Directory) -> set[int]:
    person_ids: set[int] = set()
    for row in left_out:
        if row.reason in (moodle_worksheet.DRAFT, moodle_worksheet.NO_SUBMISSION):
            people = directory.find(row.student)
            if len(people) == 1:
                person_ids |= people
    return person_ids


def _going_by_number(db: Session, activity: Activity, rows: list[FileRow], directory: Directory) -> set[int]:
    """The participant numbers that may stand for a student of this course whom the roster does not identify.

    An unknown email address is a stranger's, unless the roster lacks the addresses of that many students.
    """
    seated = [row for row in rows if row["seat"]]
    if not seated:
        return set()
    unnamed = {row["seat"]["number"] for row in seated if not row["identified"]}
    unknown = {row["seat"]["number"] for row in seated if row["identified"] and not directory.find(row["student"])}
    addresses = select(func.count(), func.count().filter(Person.email == ""))
    enrolled, without_address = db.execute(addresses.filter_by(course_id=activity.course_id, enrolled=True)).one()
    if without_address == enrolled or len(unknown) <= without_address:
        return unnamed | unknown
    return unnamed


def _lacks_identity(sheet: Sheet) -> str:
    if sheet.rows[0].cells:
        return N_("The file needs a “student” column, with each student's email address or LMS id.")
    if sheet.kind == form_table.KIND:
        return N_("Names are never matched. Add a “student” column, with each student's email address or LMS id.")
    if sheet.kind == canvas_submissions.KIND:
        return N_("The archive does not say who its students are, since grading is anonymous. Pull the assignment.")
    if sheet.kind == moodle_submissions.KIND:
        return N_("The archive does not say who its students are. Choose it together with the grading worksheet.")
    return N_(
        "This report has neither email addresses nor ids, and names are never matched. The LMS must show one of them."
    )
