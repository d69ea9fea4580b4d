"""What every reader returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lti_tool.files.flattening import Loss
from lti_tool.messages import Message
from nlp.rubrics.types import Criterion, Mark

#: The line on which a row starts, from 1, and its cells.
Record = tuple[int, list[str]]

#: A table that has all of these was written by `groupgrade grade`, in this release or an earlier one.
SIGNATURE_COLUMNS = ("cluster", "subcluster", "p_pass", "suggestion", "ask_rank")
#: What `groupgrade grade` adds to each row.
RESULT_COLUMNS = (*SIGNATURE_COLUMNS, "suggested_score", "p_items", "suggested_ticks")
#: The columns of any LMS's export, once it is read.
EXPORT_COLUMNS = ("question", "student", "answer")


@dataclass(frozen=True, slots=True)
class Seat:
    """A student's row in a Moodle grading worksheet."""

    #: Moodle's participant number, which holds for one assignment and is not the user's id.
    number: int
    #: None for an assignment that is graded on a scale.
    maximum: float | None
    #: Whether Moodle already has a grade or feedback.
    graded: bool
    locked: bool


@dataclass(frozen=True, slots=True, eq=False)
class AttachedFile:
    name: str
    content: bytes


@dataclass(slots=True, eq=False)
class Row:
    """One answer."""

    line: int
    question: str
    student: str
    answer: str
    key: tuple[str, ...] = ()
    """The key of the row's question, on whichever rows the file gives it."""
    score: float | None = None
    rubric: tuple[Criterion, ...] = ()
    """The items of the row's question, on whichever rows the file gives them."""
    ticks: tuple[Mark | None, ...] = ()
    """The teacher's own, one for each item, or none at all."""
    cells: Sequence[str] = ()
    """A plain table's own cells, one per column of the sheet."""
    identified: bool = True
    """Whether `student` is an id or an email address. If not, it is only fit to be shown."""
    shared_address: bool = False
    """Whether another student of the file has the same email address."""
    seat: Seat | None = None
    files: Sequence[AttachedFile] = ()
    fingerprint: str | None = None
    """Of its pictures and files."""


@dataclass(frozen=True)
class LeftOut:
    line: int
    student: str
    #: A message template without values.
    reason: str


@dataclass
class Sheet:
    #: What the file was recognised as: a message template without values.
    kind: str
    columns: list[str] = field(default_factory=lambda: list(EXPORT_COLUMNS))
    rows: list[Row] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)
    #: What each question is worth, where the file says.
    points: dict[str, float] = field(default_factory=dict)
    #: Whether a student who has no row for a question was not dealt it. A quiz gives a row for a blank too.
    quiz: bool = False
    #: What the file's format has dropped from the answers, if anything.
    loss: Loss | None = None
    #: The questions that seem to have no written answers, such as multiple choice. They are taken only on request.
    optional: set[str] = field(default_factory=set)

    def by_question(self) -> dict[str, list[Row]]:
        questions: dict[str, list[Row]] = {}
        for row in self.rows:
            questions.setdefault(row.question, []).append(row)
        return questions

    def drop_optional(self) -> None:
        self.rows = [row for row in self.rows if row.question not in self.optional]

    def warn(self, template: str, **values: object) -> None:
        self.warnings.append({"template": template, "values": values})
