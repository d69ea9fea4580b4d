"""Checking what people type."""

import re

from lti_tool.messages import N_, UserError

MOST_POINTS = 10_000
_NUMBER = re.compile(r"[-+]?(\d+|\d*[.,]\d\d?)")
#: Characters of a refused number that its message repeats.
_QUOTED = 20


def plain(value: str) -> str:
    """Trimmed, with plain line ends, and without NUL, which PostgreSQL cannot store."""
    return value.replace("\r\n", "\n").replace("\0", "").strip()


def text(value: str, most: int, *, missing: str | None = None) -> str:
    """`missing` is the message for an empty value that must not be empty."""
    value = plain(value)
    if missing and not value:
        raise UserError(missing)
    if len(value) > most:
        raise UserError(
            N_("A text of %(length)s characters is too long: the limit is %(most)s."), length=len(value), most=most
        )
    return value


def number(value: str, least: float, most: float) -> float:
    """Takes a decimal point or comma. Two decimals at most, so that `1,000` is refused and never read as one."""
    value = value.strip().replace("−", "-")
    if _NUMBER.fullmatch(value):
        parsed = float(value.replace(",", "."))
        if least <= parsed <= most:
            # Minus zero is zero.
            return parsed or 0.0
    raise UserError(
        N_("“%(value)s” is not a number from %(least)s to %(most)s with at most two decimals."),
        value=value[:_QUOTED],
        least=least,
        most=most,
    )
