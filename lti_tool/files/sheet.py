"""What every reader returns."""

from dataclasses import dataclass

#: The line on which a row starts, from 1, and its cells.
Record = tuple[int, list[str]]

#: What `groupgrade grade` adds to each row.
RESULT_COLUMNS = ("cluster", "subcluster", "p_pass", "suggestion", "ask_rank")


@dataclass(slots=True)
class Row:
    line: int
    question: str
    student: str
    answer: str
    key: tuple[str, ...]
    """The key of the row's question, on whichever rows the file gives it."""
    score: float | None
    cells: list[str]
    """One per column of the sheet."""


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    rows: list[Row]

    def by_question(self) -> dict[str, list[Row]]:
        questions: dict[str, list[Row]] = {}
        for row in self.rows:
            questions.setdefault(row.question, []).append(row)
        return questions
