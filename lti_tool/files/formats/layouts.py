"""Telling what a table is from its header, in English or Italian."""

import re
from enum import Enum, auto

from lti_tool.files.formats.form_columns import is_form
from lti_tool.files.formats.spellings import EMAIL, IDENTIFIER, LAST_NAME, STARTED, STATUS, column_names, squashed

#: Canvas's Classic report heads a question with its id and text, and the next column with its points.
CLASSIC_QUESTION = re.compile(r"\s*(\d+):(?:\s|$)")
#: An id has at least this many digits, and a number that a teacher gave her question has fewer.
_DIGITS_OF_AN_ID = 3
_NUMBER = re.compile(r"\s*\d{1,6}(?:[.,]\d{1,20})?\s*")
_RESPONSE = re.compile(r"(?:response|rispostadata|risposta)(\d{1,4})")
_MARK = re.compile(r"[qd]\d+")

#: "Response 1" in Moodle's German, French, Spanish, Portuguese and Dutch.
_FOREIGN_RESPONSE = re.compile(r"(?:antwort|rponse|respuesta|resposta|antwoord)\d{1,4}")
#: In any language, a quiz's report has two names, a state, three times, and then "Grade/10.00".
_BEFORE_THE_GRADE = 6
_GRADE_OUT_OF = re.compile(r"[^/\d]{1,30}/\d{1,4}(?:[.,]\d{1,7})?\s*")
_NUMBERED = re.compile(r"\D{0,30}\d{1,4}\D{0,30}")
#: In any language, a worksheet has "Grade", "Last modified (submission)" and "Last modified (grade)".
_QUALIFIED = re.compile(r"([^()]{1,40})\(([^()]{1,30})\)")


class Layout(Enum):
    PLAIN = auto()
    #: A row per student and a column per question.
    FORM = auto()
    RESPONSES = auto()
    WORKSHEET = auto()
    CLASSIC_QUIZ = auto()
    NEW_QUIZ = auto()
    #: A report or worksheet of a Moodle that speaks neither English nor Italian.
    OTHER_LANGUAGE = auto()
    # The reports that stand next to those in the LMS's menus, and hold no answers.
    QUIZ_GRADES = auto()
    MOODLE_GRADEBOOK = auto()
    CANVAS_GRADEBOOK = auto()
    ITEM_ANALYSIS = auto()


def response_slot(name: str) -> int | None:
    found = _RESPONSE.fullmatch(name)
    return int(found[1]) if found else None


def number(cell: str) -> float | None:
    """Points never reach a thousand in an LMS's spelling with separators, so a comma is a decimal one."""
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def classic_questions(cells: list[str]) -> list[int]:
    return [i for i, cell in enumerate(cells) if CLASSIC_QUESTION.match(cell)]


def layout_of(cells: list[str]) -> Layout | None:
    """The layout of which `cells` can be the header."""
    names = [squashed(cell) for cell in cells]
    has = set(names).intersection
    if len(has({"itemid", "itemtype", "earnedpoints"})) == 3:
        return Layout.NEW_QUIZ
    if has(IDENTIFIER) and has({"lastmodifiedgrade", "ultimamodificavalutazione", "onlinetext", "testoonline"}):
        return Layout.WORKSHEET
    if "answer" in column_names(cells):
        return Layout.PLAIN
    if has(STATUS + EMAIL + LAST_NAME) and any(response_slot(name) is not None for name in names):
        return Layout.RESPONSES
    if has(STATUS) and (has(STARTED) or any(map(_MARK.fullmatch, names))):
        return Layout.QUIZ_GRADES
    if _is_classic_quiz(cells, names):
        return Layout.CLASSIC_QUIZ
    if has({"lastdownloadedfromthiscourse", "ultimodownloaddaquestocorso"}):
        return Layout.MOODLE_GRADEBOOK
    if len(has({"student", "id", "section"})) == 3 and has({"sisloginid", "sisuserid", "currentscore"}):
        return Layout.CANVAS_GRADEBOOK
    if has({"questionid", "itemid"}) and has({"difficultyindex", "itemdifficulty"}):
        return Layout.ITEM_ANALYSIS
    if has({"id"}) and has({"itemtype", "earnedpoints"}):
        return Layout.NEW_QUIZ
    if _is_foreign_report(cells, names) or _is_foreign_worksheet(cells):
        return Layout.OTHER_LANGUAGE
    return Layout.FORM if is_form(cells) else None


def _is_classic_quiz(cells: list[str], names: list[str]) -> bool:
    """A teacher may have deleted any of its columns. A form's questions may be numbered in the same way."""
    found = [(i, question[1]) for i, cell in enumerate(cells) if (question := CLASSIC_QUESTION.match(cell))]
    has_points = any(number(cells[i + 1]) is not None for i, _ in found if i + 1 < len(cells))
    has_ids = any(len(question_id) >= _DIGITS_OF_AN_ID for _, question_id in found)
    has = set(names).intersection
    if has({"id", "sectionid", "section", "sezione"}):
        return has_points or (bool(found) and not has((*EMAIL, "postaelettronica")))
    return has_ids and bool(has({"name", "nome", "ncorrect"}))


def _is_foreign_report(cells: list[str], names: list[str]) -> bool:
    if len(cells) > _BEFORE_THE_GRADE and any(map(_FOREIGN_RESPONSE.fullmatch, names)):
        return True
    grades = (i for i in range(_BEFORE_THE_GRADE, len(cells) - 1) if _GRADE_OUT_OF.fullmatch(cells[i]))
    return any(_NUMBERED.fullmatch(cells[i + 1]) for i in grades)


def _is_foreign_worksheet(cells: list[str]) -> bool:
    headings = [cell.strip().casefold() for cell in cells]
    qualified = [found for heading in headings if (found := _QUALIFIED.fullmatch(heading))]
    return len(qualified) == 2 and qualified[0][1] == qualified[1][1] and qualified[1][2] in headings
