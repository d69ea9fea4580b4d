"""Canvas's Student Analysis, for Classic and New Quizzes. Headers repeat, so questions go by position."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from lti_tool.files.errors import FileError, Tally
from lti_tool.files.formats.header import Header, body
from lti_tool.files.formats.layouts import CLASSIC_QUESTION, Layout, classic_questions, number, position, squashed
from lti_tool.files.reports import attempts
from lti_tool.files.sheet import LeftOut, Record, Row, Sheet
from lti_tool.files.summaries import with_markers
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

# A spreadsheet library that saves the file again numbers the repeated headers.
_ITEM_TYPE = re.compile(r"itemtype\d*")
_NO_FREE_TEXT = frozenset(
    {"choice", "truefalse", "multianswer", "matching", "categorization", "ordering", "hotspot", "fileupload"}
)
_NO_STUDENT = N_("Not a student of this course.")
#: Beyond any line, so that counting back from it gives positive attempt numbers.
_PAST_THE_END = 10**9


@dataclass(frozen=True)
class _Item:
    prompt: str
    answer: int
    #: The column of a New Quiz item's type.
    type: int | None


def read_student_analysis(header: Header, records: Iterable[Record], choice: attempts.Choice) -> Sheet:
    names = [squashed(cell) for cell in header.cells]
    new = header.layout is Layout.NEW_QUIZ
    sheet, items = _new_quiz(header, names) if new else _classic_quiz(header)
    first_answer = min((item.answer for item in items), default=0)
    lead = names[:first_answer]
    user = position(lead, ("id",))
    name = position(lead, ("name", "nome"))
    when = position(lead, ("attempt", "tentativo", "submitted", "inviato", "consegnato"))

    tally = Tally()
    made = []
    closed = set()
    for line, cells in body(header, records):
        user_id = "" if user is None else cells[user].strip().removesuffix(".0")
        student = user_id or ("" if name is None else cells[name].strip())
        if user_id and not user_id.isdecimal():
            sheet.left_out.append(LeftOut(line, student, _NO_STUDENT))
            continue
        rows = []
        for item in items:
            answer = cells[item.answer]
            kind = "" if item.type is None else squashed(cells[item.type])
            # A blank answer has its points beside it. A question that was not dealt has nothing.
            if not (answer.strip() or kind or cells[item.answer + 1].strip()):
                continue
            if kind in _NO_FREE_TEXT:
                closed.add(item.answer)
                continue
            is_html = new and (kind == "essay" or answer.startswith("<p"))
            text = text_of_html(answer) if is_html else with_markers(answer)
            rows.append(Row(line, item.prompt, student, text, identified=bool(user_id)))
            tally.count(rows[-1])
        # Canvas lists the newest first.
        order = str(header.line + _PAST_THE_END - line) if when is None else cells[when].strip()
        made.append(attempts.Attempt(line, student, bool(user_id), order, rows))
    attempts.take(sheet, _of_students(sheet, made), choice)
    if closed:
        sheet.warn(N_("Questions without free text are left out: %(count)s."), count=len(closed))
    return sheet


def _new_quiz(header: Header, names: list[str]) -> tuple[Sheet, list[_Item]]:
    """A question's answer stands between its type and the points earned."""
    columns = [i + 1 for i, name in enumerate(names[:-2]) if _ITEM_TYPE.fullmatch(name)]
    if not all(names[i + 1].startswith("earnedpoints") for i in columns):
        raise FileError(N_("This report's columns have been moved. Download it again."))
    prompts = attempts.numbered_apart([header.cells[i] for i in columns])
    items = [_Item(prompt, i, type=i - 1) for prompt, i in zip(prompts, columns, strict=True)]
    return Sheet(N_("Canvas's Student Analysis of a New Quiz"), quiz=True), items


def _classic_quiz(header: Header) -> tuple[Sheet, list[_Item]]:
    columns = classic_questions(header.cells)
    prompts = attempts.numbered_apart([CLASSIC_QUESTION.sub("", header.cells[i], count=1) for i in columns])
    items = [_Item(prompt, i, type=None) for prompt, i in zip(prompts, columns, strict=True)]
    points = {item.prompt: number(header.cells[item.answer + 1]) or 0 for item in items}
    return Sheet(N_("Canvas's Student Analysis of a Classic Quiz"), points=points, quiz=True), items


def _of_students(sheet: Sheet, made: list[attempts.Attempt]) -> list[attempts.Attempt]:
    """Canvas gives an id to every student or to none. Among rows that have one, another is a total or a note."""
    if not any(attempt.identified for attempt in made):
        return made
    sheet.left_out += [LeftOut(row.line, row.student, _NO_STUDENT) for row in made if not row.identified]
    return [attempt for attempt in made if attempt.identified]
