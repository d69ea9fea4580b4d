"""Canvas's Student Analysis, for Classic and New Quizzes. Headers repeat, so questions go by position.

A teacher may have deleted columns, or put pseudonyms in place of the ids.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from lti_tool.files.errors import FileError, Tally, whole_table
from lti_tool.files.formats.header import Header, body
from lti_tool.files.formats.layouts import CLASSIC_QUESTION, Layout, classic_questions, number
from lti_tool.files.formats.spellings import position, squashed
from lti_tool.files.identities import is_summary, is_unit
from lti_tool.files.reports import attempts
from lti_tool.files.sheet import LeftOut, Record, Row, Sheet
from lti_tool.files.summaries import with_markers
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

# A spreadsheet library that saves the file again numbers the repeated headers.
_ABOUT_AN_ITEM = re.compile(r"(itemid|itemtype|earnedpoints|status)\d*")
_POINTS = re.compile(r"[\d.,\s]*")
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
    #: The columns of the points that it earned and of a New Quiz item's type, if the file has them.
    earned: int | None
    type: int | None = None

    def kind(self, cells: list[str]) -> str:
        return "" if self.type is None else squashed(cells[self.type])

    def is_untouched(self, cells: list[str]) -> bool:
        """A blank answer has its points beside it."""
        return self.earned is not None and not (cells[self.answer].strip() or cells[self.earned].strip())


def read_student_analysis(header: Header, records: Iterable[Record], choice: attempts.Choice) -> Sheet:
    names = [squashed(cell) for cell in header.cells]
    new = header.layout is Layout.NEW_QUIZ
    sheet, items = _new_quiz(header, names) if new else _classic_quiz(header)
    for item in items:
        names[item.answer] = ""
    user = position(names, ("id",))
    name = position(names, ("name", "nome"))
    when = position(names, ("attempt", "tentativo", "submitted", "inviato", "consegnato"))
    table = _of_students(sheet, whole_table(body(header, records), len(items)), user, name)
    if _is_blotted_out({_id(cells, user) for _, cells in table}):
        user = None
    deal = _Deal(items, position(names, ("noresponse",)), table)

    tally = Tally()
    made = []
    closed = set()
    for line, cells in table:
        user_id = _id(cells, user)
        student = user_id or _cell(cells, name)
        rows = []
        for item in deal.items_of(cells):
            answer = cells[item.answer]
            kind = item.kind(cells)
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
    attempts.take(sheet, made, choice)
    if closed:
        sheet.warn(N_("Questions without free text are left out: %(count)s."), count=len(closed))
    if deal.in_doubt:
        sheet.warn(
            N_(
                "Students for whom the report does not tell a skipped question from one that they were never given: "
                "%(count)s. Each such question is taken as a blank answer."
            ),
            count=deal.in_doubt,
        )
    return sheet


class _Deal:
    """Which of the quiz's questions an attempt had.

    One that was not dealt has nothing in its cells but, perhaps, its type. Canvas does not document that, so such an
    item goes only if the file bears it out: the attempt is full without it, and does not count it as unanswered.
    """

    def __init__(self, items: list[_Item], unanswered: int | None, table: list[Record]) -> None:
        self._items = items
        self._unanswered = unanswered
        self._full = max((len(self._touched(cells)) for _, cells in table), default=0)
        #: Attempts that had some of their untouched items, and not others.
        self.in_doubt = 0

    def items_of(self, cells: list[str]) -> list[_Item]:
        touched = self._touched(cells)
        listed = [item for item in self._items if item.kind(cells) or not item.is_untouched(cells)]
        unanswered = None if self._unanswered is None else number(cells[self._unanswered])
        if unanswered is None or len(listed) == len(touched):
            return listed
        blanks = sum(not cells[item.answer].strip() for item in touched)
        if len(touched) == self._full and unanswered <= blanks:
            return touched
        if len(listed) > self._full and unanswered < blanks + len(listed) - len(touched):
            self.in_doubt += 1
        return listed

    def _touched(self, cells: list[str]) -> list[_Item]:
        return [item for item in self._items if not item.is_untouched(cells)]


def _new_quiz(header: Header, names: list[str]) -> tuple[Sheet, list[_Item]]:
    """A question's answer stands between its type and the points earned."""
    about = {i: found[1] for i, name in enumerate(names) if (found := _ABOUT_AN_ITEM.fullmatch(name))}
    after_a_type = {i + 1 for i, name in about.items() if name == "itemtype"}
    before_points = {i - 1 for i, name in about.items() if name == "earnedpoints"}
    columns = sorted((after_a_type | before_points).intersection(range(len(names))))
    if not about.keys().isdisjoint(columns):
        raise FileError(N_("This report's columns have been moved. Download it again."))
    prompts = attempts.numbered_apart([header.cells[i] for i in columns])
    items = [
        _Item(prompt, i, earned=i + 1 if i in before_points else None, type=i - 1 if i in after_a_type else None)
        for prompt, i in zip(prompts, columns, strict=True)
    ]
    return Sheet(N_("Canvas's Student Analysis of a New Quiz"), quiz=True), items


def _classic_quiz(header: Header) -> tuple[Sheet, list[_Item]]:
    columns = classic_questions(header.cells)
    prompts = attempts.numbered_apart([CLASSIC_QUESTION.sub("", header.cells[i], count=1) for i in columns])
    of_points = {i for i, cell in enumerate(header.cells) if _POINTS.fullmatch(cell)}
    items = [
        _Item(prompt, i, i + 1 if i + 1 in of_points else None) for prompt, i in zip(prompts, columns, strict=True)
    ]
    points = {item.prompt: number(header.cells[item.earned]) or 0 for item in items if item.earned}
    return Sheet(N_("Canvas's Student Analysis of a Classic Quiz"), points=points, quiz=True), items


def _of_students(sheet: Sheet, table: list[Record], user: int | None, name: int | None) -> list[Record]:
    """Canvas gives an id to every student or to none. Among rows that have one, another is a total or a note."""
    given = {_id(cells, user) for _, cells in table}
    ids = {user_id for user_id in given if not (is_summary(user_id) or is_unit(user_id))}
    if not ids:
        return table
    if any(map(str.isdecimal, ids)):
        ids = {user_id for user_id in ids if any(map(str.isdigit, user_id))}
    students = []
    for line, cells in table:
        if _id(cells, user) in ids and not is_summary(_cell(cells, name)):
            students.append((line, cells))
        else:
            sheet.left_out.append(LeftOut(line, _id(cells, user) or _cell(cells, name), _NO_STUDENT))
    return students


def _is_blotted_out(ids: set[str]) -> bool:
    """One word in place of every id, such as "removed", does not make the class one student."""
    return len(ids) == 1 and not any(map(str.isdigit, min(ids)))


def _id(cells: list[str], user: int | None) -> str:
    return _cell(cells, user).removesuffix(".0")


def _cell(cells: list[str], column: int | None) -> str:
    return "" if column is None else cells[column].strip()
