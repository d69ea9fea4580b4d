"""Keeping text from running as a formula when a spreadsheet opens a CSV."""

import re

_OPENING = re.compile(r"[\t\r]|\s*[-+=@＝＋－＠]")
_NUMBER = re.compile(r" *[-+](?:[0-9]+(?:[.,][0-9]+)*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?%? *")


def guard(cell: str) -> str:
    """Put an apostrophe before a cell that opens as a formula does. Signed numbers are harmless and stay numbers."""
    return "'" + cell if _is_formula(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def unguard_moodle(cell: str) -> str:
    """Newer Moodle guards its own downloads, signed numbers too."""
    return cell[1:] if cell.startswith("'") and _OPENING.match(cell, 1) else cell


def _is_formula(cell: str) -> bool:
    return bool(_OPENING.match(cell)) and not _NUMBER.fullmatch(cell)
