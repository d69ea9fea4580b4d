"""Why a file is refused, in the words that several readers share."""

from collections import Counter
from collections.abc import Iterable

from lti_tool.files.limits import MAX_ANSWERS, MAX_FILE_ANSWERS, MAX_FILE_BYTES, MEGABYTE
from lti_tool.files.sheet import Record, Row
from lti_tool.messages import N_, UserError

_EXCERPT_CHARS = 60


class FileError(UserError):
    """A file cannot be read. The message names the cause and, where there is one, the line."""


def too_large() -> FileError:
    return FileError(
        N_("The file is too large: the limit is %(megabytes)s MB, also once unpacked. Split it by question."),
        megabytes=MAX_FILE_BYTES // MEGABYTE,
    )


def too_many_answers(line: int) -> FileError:
    return FileError(
        N_("At line %(line)s a question passes the limit of %(limit)s answers."), line=line, limit=MAX_ANSWERS
    )


def _too_many_in_all() -> FileError:
    return FileError(N_("The file has more than %(limit)s answers. Split it by question."), limit=MAX_FILE_ANSWERS)


def too_many_cells() -> FileError:
    return FileError(N_("The table has too many cells. Download it one group at a time."))


def repeated_column(line: int, name: str) -> FileError:
    return FileError(N_("Line %(line)s has two columns named “%(name)s”. Rename or remove one."), line=line, name=name)


def cut_short(line: int) -> FileError:
    return FileError(N_("The file is cut short or damaged at line %(line)s. Download it again."), line=line)


class Tally:
    """Refuses a file at the row that passes a limit, before the rest is read."""

    def __init__(self) -> None:
        self._answers: Counter[str] = Counter()
        self._rows = 0
        self._characters = 0

    def count(self, row: Row) -> None:
        self._answers[row.question] += 1
        self._rows += 1
        # A group's text is in the file once, and stored for each member.
        self._characters += len(row.answer)
        if self._answers[row.question] > MAX_ANSWERS:
            raise too_many_answers(row.line)
        if self._rows > MAX_FILE_ANSWERS:
            raise _too_many_in_all()
        if self._characters > MAX_FILE_BYTES:
            raise too_large()


def whole_table(records: Iterable[Record], questions: int) -> list[Record]:
    """For a reader that must see all the rows before it takes any. Each has an answer to every question."""
    table: list[Record] = []
    for record in records:
        table.append(record)
        if len(table) > MAX_ANSWERS:
            raise too_many_answers(record[0])
        if len(table) * questions > MAX_FILE_ANSWERS:
            raise _too_many_in_all()
    return table


def excerpt(text: str) -> str:
    """As much of a cell as fits in a one-line message, without control characters."""
    shown = "".join(character if character.isprintable() else " " for character in text[:_EXCERPT_CHARS]).strip()
    return shown + "…" if len(text) > _EXCERPT_CHARS else shown
