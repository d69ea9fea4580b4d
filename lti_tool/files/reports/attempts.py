"""Choosing among a student's attempts at a quiz."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from dateutil import parser

from lti_tool.files.formats.formula_cells import LOST
from lti_tool.files.limits import MAX_PROMPT_CHARS
from lti_tool.files.sheet import LeftOut, Row, Sheet
from lti_tool.messages import N_

Choice = Literal["last", "first", "all"]

_ITALIAN_MONTHS = "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre"
_YEAR_LAST = re.compile(r"\d\d?[/.-]\d\d?[/.-]")
_DOTTED_TIME = re.compile(r"(?<= )(\d\d?)\.(\d\d)(?:\.(\d\d))?$")
#: A spreadsheet stores a date as the days since then.
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
#: Fills in what a date leaves out, the same on any day.
_DEFAULT_DATE = datetime(2000, 1, 1)
#: No date is longer, and the parser is slow on long text.
_DATE_CHARS = 60
_NAME_CHARS = 255
_UNORDERED = N_("The dates do not show the order of this student's attempts.")
_LOST_ANSWER = N_("Moodle's ODS lost an answer that starts with “=”. Download the report as “HTML table”.")


class _TwoLanguages(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        (*english, italian[:3], italian)
        for english, italian in zip(parser.parserinfo.MONTHS, _ITALIAN_MONTHS.split(), strict=True)
    ]


_DATES = parser.parser(_TwoLanguages())


@dataclass(slots=True)
class Attempt:
    line: int
    student: str
    #: False where `student` is a name, which two students may share.
    identified: bool
    #: Its number or its date, as the file spells it.
    when: str
    rows: list[Row]
    #: Their ID number or name, which tells apart those who share an email address.
    person: str = ""


def numbered_apart(prompts: list[str]) -> list[str]:
    """Two questions of one attempt may have the same text, and must not become one."""
    taken: dict[str, int] = {}
    distinct = []
    for whole in prompts:
        prompt = whole.strip().replace("\r\n", "\n")[:MAX_PROMPT_CHARS]
        name = prompt
        while name in taken:
            taken[prompt] += 1
            name = f"{prompt} ({taken[prompt]})"
        taken[name] = 1
        distinct.append(name)
    return distinct


def take(sheet: Sheet, attempts: list[Attempt], choice: Choice) -> None:
    """Add the rows of the chosen attempts to `sheet`, in the file's order, and list the others as left out."""
    _tell_apart(attempts)
    reasons = {} if choice == "all" else _passed_over(attempts, choice)
    for attempt in attempts:
        if attempt.line in reasons:
            sheet.left_out.append(LeftOut(attempt.line, attempt.student, reasons[attempt.line]))
            continue
        sheet.rows += [row for row in attempt.rows if row.answer != LOST]
        if any(row.answer == LOST for row in attempt.rows):
            sheet.left_out.append(LeftOut(attempt.line, attempt.student, _LOST_ANSWER))


def _tell_apart(attempts: list[Attempt]) -> None:
    """Two people with one address, such as twins, have not made two attempts."""
    people = defaultdict(set)
    for attempt in attempts:
        if attempt.identified and attempt.person:
            people[attempt.student.casefold()].add(_words(attempt.person))
    for attempt in attempts:
        if len(people.get(attempt.student.casefold(), ())) > 1:
            attempt.student = f"{attempt.student} ({attempt.person})"
            for row in attempt.rows:
                row.student = attempt.student
                row.shared_address = True


def _words(name: str) -> frozenset[str]:
    """A student who types her name twice may change its order and its capitals."""
    return frozenset(name[:_NAME_CHARS].casefold().split())


def _passed_over(attempts: list[Attempt], choice: Choice) -> dict[int, str]:
    """By line, why an attempt is not taken."""
    students = defaultdict(list)
    for attempt in attempts:
        if attempt.identified:
            students[attempt.student.casefold()].append(attempt)
    repeated = [own for own in students.values() if len(own) > 1]
    readings = _readings({attempt.when for own in repeated for attempt in own})
    another_taken = N_("A later attempt is taken.") if choice == "last" else N_("An earlier attempt is taken.")
    reasons: dict[int, str] = {}
    for own in repeated:
        chosen = {_chosen(own, reading, choice) for reading in readings}
        if len(chosen) > 1 or None in chosen:
            reasons |= {attempt.line: _UNORDERED for attempt in own}
        else:
            reasons |= {attempt.line: another_taken for attempt in own if attempt.line not in chosen}
    return reasons


def _chosen(attempts: list[Attempt], reading: dict[str, float], choice: Choice) -> int | None:
    if not all(attempt.when in reading for attempt in attempts):
        return None
    # Moodle's dates have no seconds, and within a minute it lists attempts in the order they were made.
    in_order = sorted(attempts, key=lambda attempt: (reading[attempt.when], attempt.line))
    return in_order[-1].line if choice == "last" else in_order[0].line


def _readings(spellings: set[str]) -> list[dict[str, float]]:
    """A spreadsheet rewrites dates with the day or the month first. One 13/01 settles which; else both may be true."""
    if not any(_YEAR_LAST.match(when) for when in spellings):
        return [_reading(spellings, day_first=False)]
    both = [_reading(spellings, day_first=day_first) for day_first in (False, True)]
    return [reading for reading in both if len(reading) == max(map(len, both))]


def _reading(spellings: set[str], *, day_first: bool) -> dict[str, float]:
    moments = {when: _moment(when[:_DATE_CHARS], day_first) for when in spellings}
    return {when: moment for when, moment in moments.items() if moment is not None}


def _moment(when: str, day_first: bool) -> float | None:
    try:
        # An attempt's number, or a spreadsheet's count of days.
        if re.fullmatch(r"\d+(?:[.,]\d+)?", when):
            return float(when.replace(",", "."))
        year_last = bool(_YEAR_LAST.match(when))
        spelled = _DOTTED_TIME.sub(lambda time: ":".join(filter(None, time.groups())), when)
        moment: datetime = _DATES.parse(spelled, _DEFAULT_DATE, ignoretz=True, dayfirst=day_first and year_last)
    except (ValueError, ArithmeticError):
        return None
    # dateutil swaps day and month where the order that was asked for gives no date.
    if year_last and int(re.split(r"\D", when)[0]) != (moment.day if day_first else moment.month):
        return None
    return (moment - _SPREADSHEET_EPOCH) / timedelta(days=1)
