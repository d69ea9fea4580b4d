"""What the columns of a form's export, or of a teacher's own sheet with a column per question, are for."""

import re
from enum import Enum, auto

from lti_tool.files.formats.spellings import EMAIL, squashed


class Role(Enum):
    EMAIL = auto()
    #: An LMS id or an email address, as in the plain table.
    STUDENT = auto()
    NAME = auto()
    #: Not the LMS's: Microsoft Forms counts its rows under "ID", and a school has numbers of its own.
    NUMBER = auto()
    TIME = auto()
    #: Marks, comments, classes and whatever else no student answered.
    OTHER = auto()
    QUESTION = auto()
    #: Its header is a word or two, which may be a question's topic or something else.
    UNKNOWN = auto()


PEOPLE = frozenset({Role.EMAIL, Role.STUDENT, Role.NAME, Role.NUMBER})

_SPELLINGS = {
    Role.EMAIL: f"{' '.join(EMAIL)} mail postaelettronica indirizzodipostaelettronica studentemail",
    Role.STUDENT: "student studente studentessa lmsid canvasid moodleid",
    Role.NAME: "name fullname firstname lastname surname studentname username nome cognome nomecognome nomeecognome "
    "cognomenome cognomeenome nomecompleto nominativo nomeutente alunno allievo",
    Role.NUMBER: "id userid sisid studentid studentnumber idnumber matricola codiceidentificativo",
    Role.TIME: "timestamp starttime completiontime submitted date time informazionicronologiche oradiinizio "
    "oradicompletamento data dataeora",
    Role.OTHER: "score totalscore total totalpoints points grade mark marks feedback quizfeedback comment comments "
    "notes class group section status attempt lastmodifiedtime gradepostedtime punteggio punteggiototale totale "
    "totalepunti puntitotali punti voto valutazione feedbackdelquiz feedbackquiz commenti commento note classe gruppo "
    "sezione stato tentativo oraultimamodifica oradellultimamodifica",
}
_ROLES = {spelling: role for role, spellings in _SPELLINGS.items() for spelling in spellings.split()}
#: These head a table with one answer a row, even if it lacks an `answer` column.
_OF_A_LONG_TABLE = re.compile(
    r"(?:student)?(?:question|prompt|item|key|answer|response|reply|text|domanda|quesito|rispost[ae]|testo)s?(?:id|text)?"
)
_NUMBERED = re.compile(
    r"(?:q|d|question|domanda|quesito|answer|response|risposta|es|ex|esercizio|exercise)?\d{1,3}[a-z]?"
)
_WORDS_OF_A_SENTENCE = 3
#: Microsoft Forms has "Points - Why?" beside "Why?", and Google Forms "Why? [Score]".
_COMPANIONS = (re.compile(r"[^-–]{1,30} [-–] (.+)", re.DOTALL), re.compile(r"(.+) \[[^\[\]]{1,30}\]", re.DOTALL))


def roles_of(cells: list[str]) -> list[Role]:
    headings = [cell.strip() for cell in cells]
    distinct = set(headings)
    return [Role.OTHER if _is_companion(heading, distinct) else _role(heading) for heading in headings]


def is_form(cells: list[str]) -> bool:
    """Whether this can be the header of a table with a column per question."""
    if any(_OF_A_LONG_TABLE.fullmatch(squashed(cell)) for cell in cells):
        return False
    roles = roles_of(cells)
    if PEOPLE.intersection(roles) or Role.TIME in roles:
        return Role.QUESTION in roles or roles.count(Role.UNKNOWN) > 1
    return sum(cell.rstrip().endswith("?") for cell in cells) > 1


def _role(heading: str) -> Role:
    name = squashed(heading)
    if not heading:
        return Role.OTHER
    # Microsoft Forms numbers a field whose name it has already used: "Name2".
    if known := _ROLES.get(name.rstrip("0123456789")):
        return known
    is_sentence = "?" in heading or len(heading.split(maxsplit=_WORDS_OF_A_SENTENCE)) >= _WORDS_OF_A_SENTENCE
    return Role.QUESTION if is_sentence or _NUMBERED.fullmatch(name) else Role.UNKNOWN


def _is_companion(heading: str, headings: set[str]) -> bool:
    matches = (pattern.fullmatch(heading) for pattern in _COMPANIONS)
    return any(found and found[1].strip() in headings for found in matches)
