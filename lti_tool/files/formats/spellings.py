"""How columns are named, in English and Italian."""

import re

_NOT_IN_A_NAME = re.compile(r"[^a-z0-9]")

STATUS = ("status", "state", "stato")
EMAIL = ("emailaddress", "indirizzoemail", "email")
IDENTIFIER = ("identifier", "identificativo")
STARTED = ("started", "startedon", "iniziato")
LAST_NAME = ("lastname", "surname", "cognome")

#: The plain table's columns.
_ENGLISH = {
    "studente": "student",
    "domanda": "question",
    "risposta": "answer",
    "chiave": "key",
    "punteggio": "score",
    "griglia": "rubric",
    "spunte": "ticks",
}


def squashed(cell: str) -> str:
    """A header as Moodle's JSON spells it, which also does away with letter case and spacing."""
    return _NOT_IN_A_NAME.sub("", cell[:100].lower())


def position(names: list[str], spellings: tuple[str, ...]) -> int | None:
    return next((names.index(name) for name in spellings if name in names), None)


def column_name(cell: str) -> str:
    return cell.strip(' \t\r\n\xa0\ufeff"').lower()


def column_names(cells: list[str]) -> list[str]:
    """With the plain table's in English. Beside its English twin, an Italian name is just another column's."""
    names = [column_name(cell) for cell in cells]
    english = {italian: twin for italian, twin in _ENGLISH.items() if twin not in names}
    return [english.get(name, name) for name in names]
