"""A Moodle quiz's Responses report: a row per attempt, and a column per slot."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from lti_tool.files.errors import Tally, repeated_column
from lti_tool.files.formats.header import Header, body
from lti_tool.files.formats.layouts import EMAIL, STATUS, position, response_slot, squashed
from lti_tool.files.formulas import unguard_moodle
from lti_tool.files.reports import attempts
from lti_tool.files.sheet import LeftOut, Record, Row, Sheet
from lti_tool.files.summaries import answer_in
from lti_tool.messages import N_

#: What the report was downloaded as. CSV counts as a spreadsheet.
Form = Literal["html", "json", "spreadsheet"]

# Moodle 5 has "Submitted" for an attempt that is handed in and awaits automatic grading.
_HANDED_IN = frozenset({"finished", "completato", "submitted", "inviato"})
_NAMES = (("firstname", "nome"), ("lastname", "surname", "cognome"), ("username",))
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
    when = position(names, ("started", "startedon", "iniziato", "completed", "completato"))
    name_columns = [position(names, spellings) for spellings in _NAMES]
    shown = [column for column in name_columns if column is not None]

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
    for line, cells in body(header, records):
        address = "" if email is None else cells[email].strip()
        student = address or " ".join(cells[i].strip() for i in shown).strip()
        if status is not None and (state := squashed(cells[status])) not in _HANDED_IN:
            reason = N_("The attempt was not handed in.") if state else N_("No attempt.")
            sheet.left_out.append(LeftOut(line, student, reason))
            continue
        prompts = [prompt_in(cells, slot) for slot in slots]
        rows = []
        for slot, prompt in zip(slots, attempts.numbered_apart(prompts), strict=True):
            key = text(cells[slot.key]).strip() if with_key and slot.key is not None else ""
            answer = answer_in(text(cells[slot.answer]))
            row = Row(line, prompt, student, answer, (key,) if key else (), identified=bool(address))
            tally.count(row)
            rows.append(row)
        started = str(line) if when is None else cells[when].strip()
        finished.append(attempts.Attempt(line, student, bool(address), started, rows))
    attempts.take(sheet, finished, choice)
    _drop_varying_keys(sheet.rows)
    _note_losses(sheet, slots, form)
    return sheet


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
