"""Whose a row is: by an address, by a name, or nobody's, as a row of units or totals."""

import re

from lti_tool.messages import N_

NO_ANSWER = N_("A row of units or totals.")

#: What a row under the header may say of a column: "(text)", "[0-1]", "-".
_UNIT = re.compile(r"\(.{0,30}\)|\[.{0,30}\]|[-–%]?")
_ADDRESS = re.compile(r"[^@\s]{1,64}@[^@\s]{1,255}")
_SUMMARIES = frozenset({"total", "totals", "sum", "average", "mean", "overall average", "totale", "totali", "media"})


def is_address(student: str) -> bool:
    return bool(_ADDRESS.fullmatch(student))


def is_name(student: str) -> bool:
    """An LMS's ids have digits and no spaces."""
    could_be_an_id = any(map(str.isdigit, student)) and len(student.split(maxsplit=1)) == 1
    return bool(student) and "@" not in student and not could_be_an_id


def is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell.strip()))


def is_summary(student: str) -> bool:
    return student.casefold().rstrip(": ") in _SUMMARIES
