"""A Moodle quiz's Responses report: a row per attempt, and a column per slot."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from lti_tool.files.errors import Tally, repeated_column
from lti_tool.files.formats.header import Header, body
from lti_tool.files.formats.layouts import response_slot
from lti_tool.files.formats.spellings import EMAIL, LAST_NAME, STARTED, STATUS, position, squashed
from lti_tool.files.formulas import unguard_moodle
from lti_tool.files.reports import attempts, moodle_choices
from lti_tool.files.reports.moodle_tries import last_tries
from lti_tool.files.sheet import LeftOut, Record, Row, Sheet
from lti_tool.files.summaries import answer_in
from lti_tool.messages import N_

#: What the report was downloaded as. CSV counts as a spreadsheet.
Form = Literal["html", "json", "spreadsheet"]

# Moodle 5 has "Submitted" for an attempt that is handed in and awaits automatic grading.
_HANDED_IN = frozenset({"finished", "completato", "submitted", "inviato"})
_NAMES = (("firstname", "nome"), LAST_NAME, ("username",))
_ID_NUMBER = ("idnumber", "codiceidentificativo")
_QUESTION = re.compile(r"(?:question|domanda)(\d{1,4})")
_RIGHT_ANSWER = re.compile(r"(?:rightanswer|rispostagiusta|rispostacorretta)(\d{0,4})")


@dataclass
class _Slot:
    #: What stands for the question where the report lacks its text.
    label: str
    answer: int
    question: int | None = None
    key: int | None = None


def read_responses(
    header: Header, records: Iterable[Record], choice: attempts.Choice, form: Form, *, with_key: bool
) -> Sheet:
    names = [squashed(cell) for cell in header.cells]
    slots = _slots(names, header.line, form)
    email = position(names, EMAIL)
    status = position(names, STATUS)
    when = position(names, (*STARTED, "completed", "completato"))
    id_number = position(names, _ID_NUMBER)
    name_columns = [position(names, spellings) for spellings in _NAMES]
    shown = [column for column in name_columns if column is not None]
    repeated = [column for column in (*shown, id_number, when) if column is not None]

    def text(cell: str) -> str:
        # Outside HTML, a line break has become three spaces.
        cell = cell if form == "html" else unguard_moodle(cell).replace("   ", "\n")
        return "" if cell.strip() == "-" else cell

    def prompt_in(cells: list[str], slot: _Slot) -> str:
        if slot.question is None:
            return slot.label
        return text(cells[slot.question]) or slot.label

    sheet = Sheet(N_("Moodle's Responses report"), quiz=True)
    tally = Tally()
    finished = []
    for line, cells in last_tries(body(header, records), status, email, repeated):
        address = "" if email is None else cells[email].strip()
        name = " ".join(cells[i].strip() for i in shown).strip()
        student = address or name
        if status is not None and squashed(cells[status]) not in _HANDED_IN:
            sheet.left_out.append(LeftOut(line, student, _why_not_handed_in(cells[status].strip())))
            continue
        rows = []
        for slot in slots:
            prompt = prompt_in(cells, slot)
            key = text(cells[slot.key]).strip() if with_key and slot.key is not None else ""
            answer = answer_in(text(cells[slot.answer]))
            row = Row(line, prompt, student, answer, (key,) if key else (), identified=bool(address))
            tally.count(row)
            rows.append(row)
        started = str(line) if when is None else cells[when].strip()
        person = name if id_number is None else cells[id_number].strip() or name
        finished.append(attempts.Attempt(line, student, bool(address), started, rows, person))
    shuffled = moodle_choices.unshuffle([row for attempt in finished for row in attempt.rows])
    _number_apart(finished)
    attempts.take(sheet, finished, choice)
    sheet.optional = shuffled | moodle_choices.closed_questions(sheet.rows)
    _drop_varying_keys(sheet.rows)
    _note_losses(sheet, slots, form)
    return sheet


def _why_not_handed_in(state: str) -> str:
    if not state:
        return N_("The report lacks this attempt's last try. Download it again with “Last try”.")
    return N_("No attempt.") if state == "-" else N_("The attempt was not handed in.")


def _number_apart(finished: list[attempts.Attempt]) -> None:
    for attempt in finished:
        prompts = attempts.numbered_apart([row.question for row in attempt.rows])
        for row, prompt in zip(attempt.rows, prompts, strict=True):
            row.question = prompt


def _note_losses(sheet: Sheet, slots: list[_Slot], form: Form) -> None:
    if form != "html":
        sheet.loss = "report"
        sheet.warn(
            N_(
                "In this format Moodle drops text after a “<”: “x<y” becomes “x”, and the file shows no sign of it. "
                "Download the report as “HTML table”, which keeps everything."
            )
        )
    if any(slot.question is None for slot in slots):
        sheet.warn(
            N_(
                "The report lacks the questions' text, so each column is taken as one question. If the quiz has "
                "random questions, download it again with “question text” ticked."
            )
        )


def _slots(names: list[str], line: int, form: Form) -> list[_Slot]:
    slots: dict[int, _Slot] = {}
    for i, name in enumerate(names):
        if (number := response_slot(name)) is not None:
            if number in slots:
                raise repeated_column(line, name)
            word = "Question" if name.startswith("response") else "Domanda"
            slots[number] = _Slot(f"{word} {number}", i)
    by_column = {slot.answer: slot for slot in slots.values()}
    for i, name in enumerate(names):
        if (found := _QUESTION.fullmatch(name)) and (slot := slots.get(int(found[1]))):
            slot.question = i
        elif found := _RIGHT_ANSWER.fullmatch(name):
            # The Italian header has no number. In JSON that makes one name, which holds the last slot's value.
            unnumbered = slots[max(slots)] if form == "json" else by_column.get(i - 1)
            slot = slots.get(int(found[1])) if found[1] else unnumbered
            if slot:
                slot.key = i
    return [slots[number] for number in sorted(slots)]


def _drop_varying_keys(rows: list[Row]) -> None:
    """A column of random or calculated questions has a right answer for each student, and so no key."""
    keys = defaultdict(set)
    for row in rows:
        keys[row.question].add(row.key)
    for row in rows:
        if len(keys[row.question]) > 1:
            row.key = ()
