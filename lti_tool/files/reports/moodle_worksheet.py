"""A Moodle assignment's offline grading worksheet: reading it, and writing one that Moodle takes back."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from lti_tool.files.errors import FileError, Tally, excerpt
from lti_tool.files.flattening import UNSEEN
from lti_tool.files.formats.header import Header, body
from lti_tool.files.formats.layouts import number
from lti_tool.files.formats.spellings import EMAIL, IDENTIFIER, STATUS, position, squashed
from lti_tool.files.formulas import unguard_moodle
from lti_tool.files.reports.archives import Work
from lti_tool.files.reports.moodle_submissions import Submission
from lti_tool.files.sheet import LeftOut, Record, Row, Seat, Sheet
from lti_tool.messages import N_

DRAFT = N_("A draft or a reopened attempt that was not handed in.")
NO_SUBMISSION = N_("No submission.")

_COLUMNS = {
    "identifier": IDENTIFIER,
    "name": ("fullname", "nome", "nomecompleto"),
    "email": EMAIL,
    "status": STATUS,
    "group": ("group", "gruppo"),
    "grade": ("grade", "valutazione"),
    "maximum": ("maximumgrade", "valutazionemassima"),
    "open": ("gradecanbechanged", "lavalutazionepuesserecambiata"),
    "text": ("onlinetext", "testoonline"),
    "feedback": ("feedbackcomments", "commenti"),
}
_PARTICIPANT = re.compile(r"\D*(\d{1,15})")

#: Moodle compares these with the strings of the uploader's language, and cuts the number off by the prefix's length.
_WORDS = {
    "en": ("Participant ", ["Identifier", "Grade", "Last modified (grade)", "Feedback comments"]),
    "it": ("Partecipante", ["Identificativo", "Valutazione", "Ultima modifica (valutazione)", "Commenti"]),
}


def read_worksheet(header: Header, records: Iterable[Record], submissions: list[Submission] | None) -> Sheet:
    """With `submissions`, the texts are taken from those, which keep their formatting."""
    names = [squashed(cell) for cell in header.cells]
    columns = {name: i for name, spellings in _COLUMNS.items() if (i := position(names, spellings)) is not None}
    if "text" not in columns and submissions is None:
        raise FileError(N_("This worksheet has no “Online text” column. Give the submissions archive with it."))
    archive = _Archive(submissions or [], by_group="group" in columns)
    sheet = Sheet(N_("Moodle's grading worksheet"))
    tally = Tally()
    joined = False
    for line, cells in body(header, records):
        given = defaultdict(str, {name: cells[i].strip() for name, i in columns.items()})
        student = given["email"] or " ".join(filter(None, (given["identifier"], given["name"])))
        status = squashed(given["status"])
        if "status" in columns and not status.startswith(("submitted", "consegnat")):
            draft = status.startswith(("draft", "bozza", "reopened", "riapert"))
            sheet.left_out.append(LeftOut(line, student, DRAFT if draft else NO_SUBMISSION))
            continue
        seat = _seat(given, line)
        # The worksheet has three spaces for a line break.
        text = unguard_moodle(given["text"]).replace("   ", "\n")
        row = Row(line, "", student, text, identified=bool(given["email"]), seat=seat)
        whole = archive.find(seat.number, given["group"])
        if whole and _agree(text, whole.text):
            row.answer = whole.text
            row.files = whole.files
            row.fingerprint = whole.fingerprint
            joined = True
        elif submissions is None:
            row.answer = text or (UNSEEN if status else "")
        elif text or "text" not in columns:
            sheet.left_out.append(LeftOut(line, student, N_("The archive lacks this answer, or has another.")))
            continue
        sheet.rows.append(row)
        tally.count(row)
        if seat.maximum:
            sheet.points[""] = seat.maximum

    if submissions is None:
        sheet.loss = "worksheet"
        sheet.warn(
            N_(
                "The worksheet joins lines and list items, and writes x² as x2. "
                "Give the archive from “Download all submissions” with it to keep them."
            )
        )
    elif not joined:
        raise FileError(N_("The archive and the worksheet are not from the same assignment."))
    if sheet.rows and not sheet.points:
        sheet.warn(N_("This assignment is not graded in points, so its grades cannot go back as a worksheet."))
    return sheet


@dataclass(frozen=True)
class Entry:
    participant: int
    grade: float
    feedback: str
    #: When the tool last saw what grade Moodle has.
    seen_at: datetime


def filled_worksheet(entries: list[Entry], language: str) -> Iterator[list[str]]:
    """The four columns that Moodle reads, with their header.

    Moodle skips a row whose grade changed after the row's date. It cannot parse its own Italian dates, nor the dash of
    an ungraded row, so each row gets its `seen_at`, in a spelling that holds in any language and time zone.
    """
    prefix, header = _WORDS[language]
    # An empty cell erases Moodle's feedback; a missing column leaves it alone.
    width = len(header) if any(entry.feedback for entry in entries) else len(header) - 1
    yield header[:width]
    for entry in entries:
        # Moodle takes a decimal point in every language, and reads 6,5 as 6 in English.
        grade = f"{entry.grade:.2f}"
        seen_at = entry.seen_at.isoformat(timespec="seconds")
        cells = [f"{prefix}{entry.participant}", grade, seen_at, _paragraph(entry.feedback)]
        yield cells[:width]


def _paragraph(feedback: str) -> str:
    """Moodle stores the cell as HTML. The paragraph also keeps it from opening as a formula."""
    lines = html.escape(feedback).splitlines()
    return f"<p>{'<br>'.join(lines)}</p>" if feedback else ""


def _seat(given: dict[str, str], line: int) -> Seat:
    found = _PARTICIPANT.fullmatch(given["identifier"])
    if not found:
        raise FileError(
            N_("Line %(line)s has “%(value)s” where a participant's number should be."),
            line=line,
            value=excerpt(given["identifier"]),
        )
    graded = bool(given["grade"].strip("-") or given["feedback"])
    locked = squashed(given["open"]) == "no"
    return Seat(int(found[1]), number(given["maximum"]) or None, graded, locked)


class _Archive:
    """A group's folder has the group's id, which may well be some participant's number, so groups go by name."""

    def __init__(self, submissions: list[Submission], *, by_group: bool) -> None:
        self._by_group = by_group
        self._submissions: defaultdict[object, list[Submission]] = defaultdict(list)
        for submission in submissions:
            self._submissions[_letters(submission.name) if by_group else submission.number].append(submission)

    def find(self, participant: int, group: str) -> Work | None:
        found = self._submissions.get(_letters(group) if self._by_group else participant, [])
        return found[0].work if len(found) == 1 else None


def _agree(flattened: str, whole: str) -> bool:
    """Whether the worksheet's text can be the archive's without its formatting, and not an older or newer one."""
    # A spreadsheet turns a text that starts with "=" into an error.
    if flattened.startswith("#"):
        return True
    # Formatting adds far less than this, and the bound keeps a huge text from being searched to its end.
    longest = len(flattened) * 20 + 1000
    # `in` uses up the iterator, so the letters must come in this order.
    letters = iter(_letters(whole[:longest]))
    return all(letter in letters for letter in _letters(flattened))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))
