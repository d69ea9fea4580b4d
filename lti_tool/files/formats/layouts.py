"""Telling what a table is from its header, in English or Italian."""

import re
from enum import Enum, auto

#: Canvas's Classic report heads a question with its id and text, and the next column with its points.
CLASSIC_QUESTION = re.compile(r"\s*\d+:(?:\s|$)")
_NUMBER = re.compile(r"\s*\d{1,6}(?:[.,]\d{1,20})?\s*")
_NOT_IN_A_NAME = re.compile(r"[^a-z0-9]")
_RESPONSE = re.compile(r"(?:response|rispostadata|risposta)(\d{1,4})")
_MARK = re.compile(r"[qd]\d+")

STATUS = ("status", "state", "stato")
EMAIL = ("emailaddress", "indirizzoemail", "email")
IDENTIFIER = ("identifier", "identificativo")
_STARTED = ("started", "startedon", "iniziato")


class Layout(Enum):
    PLAIN = auto()
    RESPONSES = auto()
    WORKSHEET = auto()
    CLASSIC_QUIZ = auto()
    NEW_QUIZ = auto()
    # The reports that stand next to those in the LMS's menus, and hold no answers.
    QUIZ_GRADES = auto()
    MOODLE_GRADEBOOK = auto()
    CANVAS_GRADEBOOK = auto()
    ITEM_ANALYSIS = auto()


def squashed(cell: str) -> str:
    """A header as Moodle's JSON spells it, which also does away with letter case and spacing."""
    return _NOT_IN_A_NAME.sub("", cell[:100].lower())


def position(names: list[str], spellings: tuple[str, ...]) -> int | None:
    return next((names.index(name) for name in spellings if name in names), None)


def response_slot(name: str) -> int | None:
    found = _RESPONSE.fullmatch(name)
    return int(found[1]) if found else None


def number(cell: str) -> float | None:
    """Points never reach a thousand in an LMS's spelling with separators, so a comma is a decimal one."""
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def classic_questions(cells: list[str]) -> list[int]:
    return [i for i in range(1, len(cells) - 1) if CLASSIC_QUESTION.match(cells[i])]


def export_layout(cells: list[str]) -> Layout | None:
    """The layout of which `cells` is the header, if it is an LMS's."""
    names = [squashed(cell) for cell in cells]
    has = set(names).intersection
    if len(has({"itemid", "itemtype", "earnedpoints"})) == 3:
        return Layout.NEW_QUIZ
    if has(IDENTIFIER) and has({"lastmodifiedgrade", "ultimamodificavalutazione", "onlinetext", "testoonline"}):
        return Layout.WORKSHEET
    if "answer" in names:
        return None
    if has(STATUS + EMAIL) and any(response_slot(name) is not None for name in names):
        return Layout.RESPONSES
    if has(STATUS) and (has(_STARTED) or any(map(_MARK.fullmatch, names))):
        return Layout.QUIZ_GRADES
    if has({"id", "sectionid", "section", "sezione"}) and classic_questions(cells):
        return Layout.CLASSIC_QUIZ
    if has({"lastdownloadedfromthiscourse", "ultimodownloaddaquestocorso"}):
        return Layout.MOODLE_GRADEBOOK
    if len(has({"student", "id", "section"})) == 3 and has({"sisloginid", "sisuserid", "currentscore"}):
        return Layout.CANVAS_GRADEBOOK
    if has({"questionid", "itemid"}) and has({"difficultyindex", "itemdifficulty"}):
        return Layout.ITEM_ANALYSIS
    return None
