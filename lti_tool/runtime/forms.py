"""Checking what people type."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from lti_tool.messages import N_, UserError

MOST_POINTS = 10_000
_NUMBER = re.compile(r"[-+]?(\d+|\d*[.,]\d\d?)")
#: Characters of a refused number that its message repeats.
_QUOTED = 20


class FieldError(UserError):
    """An error that knows where in a form it belongs: the field's name and, if several have that, whose it is."""

    def __init__(self, cause: UserError, name: str, holder: object) -> None:
        super().__init__(cause.template, **cause.values)
        self.name = name
        self.holder = holder


@contextmanager
def field(name: str, holder: object = None) -> Iterator[None]:
    """Whatever is refused within is about this field."""
    try:
        yield
    except UserError as cause:
        raise FieldError(cause, name, holder) from cause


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


def parsed_number(value: str) -> float | None:
    """Takes a decimal point or comma. Two decimals at most, so that `1,000` is refused and never read as one."""
    value = value.replace("−", "-")
    if not _NUMBER.fullmatch(value):
        return None
    # Minus zero is zero.
    return float(value.replace(",", ".")) or 0.0


def number(value: str, least: float, most: float) -> float:
    value = value.strip()
    parsed = parsed_number(value)
    if parsed is not None and least <= parsed <= most:
        return parsed
    raise UserError(
        N_("“%(value)s” is not a number from %(least)s to %(most)s with at most two decimals."),
        value=value[:_QUOTED],
        least=least,
        most=most,
    )
