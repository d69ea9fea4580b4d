"""A row per student and a column per question, as Google Forms, Microsoft Forms and teachers' own sheets have it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from lti_tool.files.errors import Tally, whole_table
from lti_tool.files.formats.form_columns import Role, roles_of
from lti_tool.files.formats.header import Header, body
from lti_tool.files.formats.spellings import squashed
from lti_tool.files.identities import NO_ANSWER, is_address, is_name, is_summary, is_unit
from lti_tool.files.reports import attempts
from lti_tool.files.sheet import LeftOut, Record, Row, Sheet
from lti_tool.messages import N_

KIND = N_("A table with a column per question")

_ASKS_WHO = re.compile(
    r"\byour (?:\w+ )?(?:name|surname|e-?mail|id|number|class)\b|\bstudent (?:id|number)\b"
    r"|\b(?:cognome|matricola|tuo nome|tua classe|come ti chiami)\b",
    re.IGNORECASE,
)
#: A longer header is a real question that happens to have those words.
_WORDS_OF_A_FIELD = 8
#: On average. Cells as long as this are answers, whatever their header.
_WORDS_OF_AN_ANSWER = 3
#: In one cell, so that a huge one is not split whole.
_WORDS_COUNTED = 100
_PROMPT = re.compile(r"(?:question|domanda)(\d{1,4})")
_ANSWER = re.compile(r"(?:answer|response|risposta)(\d{1,4})")


@dataclass(frozen=True)
class _Column:
    answer: int
    #: Where "Question 1" stands before "Answer 1": the column that has the question's text.
    prompt: int | None


def read_form(header: Header, records: Iterable[Record], choice: attempts.Choice) -> Sheet:
    roles = roles_of(header.cells)
    table = whole_table(body(header, records), len(_columns(header, roles)))
    _find_addresses(roles, table)
    columns = _columns(header, roles)
    headings = attempts.numbered_apart([header.cells[column.answer] for column in columns])
    people = _People(roles)
    when = roles.index(Role.TIME) if Role.TIME in roles else None

    sheet = Sheet(KIND, quiz=True)
    tally = Tally()
    made = []
    for line, cells in table:
        student, identified = people.student(cells)
        if is_summary(student) or (not student and all(is_unit(cells[column.answer]) for column in columns)):
            sheet.left_out.append(LeftOut(line, student, NO_ANSWER))
            continue
        rows = []
        for column, heading in zip(columns, headings, strict=True):
            prompt = heading if column.prompt is None else cells[column.prompt].strip() or heading
            rows.append(Row(line, prompt, student, cells[column.answer], identified=identified))
            tally.count(rows[-1])
        handed_in = "" if when is None else cells[when].strip()
        made.append(attempts.Attempt(line, student, identified, handed_in, rows, people.name(cells)))
    # Without times, a student's second row is no later attempt.
    attempts.take(sheet, made, "all" if when is None else choice)

    for column, heading in zip(columns, headings, strict=True):
        if not _holds_answers(heading, roles[column.answer], _filled(table, column.answer), Role.QUESTION in roles):
            sheet.optional.add(heading)
    return sheet


def _find_addresses(roles: list[Role], table: list[Record]) -> None:
    """A form may ask for the address in any words, or have it under "Username"."""
    for i, role in enumerate(roles):
        cells = _filled(table, i)
        if role is not Role.OTHER and sum(map(is_address, cells)) > len(cells) / 2:
            roles[i] = Role.EMAIL


def _filled(table: list[Record], column: int) -> list[str]:
    return [text for _, cells in table if (text := cells[column].strip())]


def _columns(header: Header, roles: list[Role]) -> list[_Column]:
    names = [squashed(cell) for cell in header.cells]
    asked = [i for i, role in enumerate(roles) if role in (Role.QUESTION, Role.UNKNOWN)]
    paired = {i for i in asked if i and _is_pair(names[i - 1], names[i])}
    return [_Column(i, i - 1 if i in paired else None) for i in asked if i + 1 not in paired]


def _is_pair(first: str, second: str) -> bool:
    prompt = _PROMPT.fullmatch(first)
    answer = _ANSWER.fullmatch(second)
    return bool(prompt and answer and prompt[1] == answer[1])


def _holds_answers(heading: str, role: Role, cells: list[str], beside_questions: bool) -> bool:
    if len(heading.split()) <= _WORDS_OF_A_FIELD and _ASKS_WHO.search(heading):
        return False
    if role is Role.QUESTION:
        return True
    if beside_questions:
        return sum(len(cell.split(maxsplit=_WORDS_COUNTED)) for cell in cells) >= _WORDS_OF_AN_ANSWER * max(
            len(cells), 1
        )
    return any(character.isalpha() for cell in cells for character in cell)


class _People:
    """Whose a row is."""

    def __init__(self, roles: list[Role]) -> None:
        self._columns = {role: [i for i, own in enumerate(roles) if own is role] for role in Role}

    def student(self, cells: list[str]) -> tuple[str, bool]:
        """What the row calls its student, and whether that is an address or an LMS id."""
        addresses = filter(is_address, self._given(cells, Role.EMAIL))
        ids = (cell for cell in self._given(cells, Role.STUDENT) if not is_name(cell))
        if identifier := next(addresses, "") or next(ids, ""):
            return identifier, True
        shown = [*self._given(cells, Role.NUMBER), *self._given(cells, Role.EMAIL)]
        return self.name(cells) or next(iter(shown), ""), False

    def name(self, cells: list[str]) -> str:
        names = [*filter(is_name, self._given(cells, Role.STUDENT)), *self._given(cells, Role.NAME)]
        return " ".join(dict.fromkeys(names))

    def _given(self, cells: list[str], role: Role) -> list[str]:
        return [text for i in self._columns[role] if (text := cells[i].strip())]
