"""The LMS's own assignments and quizzes, which the tool can reach only through each LMS's API."""

from dataclasses import dataclass, field
from typing import Any, Literal

from lti_tool.sandbox.gradebook import Column, Grade


@dataclass
class Question:
    id: int
    #: HTML.
    prompt: str
    points: float
    kind: Literal["essay", "short", "choice"] = "essay"
    key: list[str] = field(default_factory=list)
    #: Drawn from a bank, so that the quiz itself does not list it.
    banked: bool = False
    #: Moodle only: an essay's "Information for graders", as HTML.
    grader_info: str = ""


@dataclass
class Response:
    question: Question
    #: HTML for an essay.
    text: str
    #: The LMS's own verdict. An essay has none.
    right: bool | None = None
    points: float | None = None
    comment: str = ""
    #: Moodle only: who marked it by hand.
    marker_id: str = ""


@dataclass
class Level:
    id: int
    name: str
    points: float


@dataclass
class FormRow:
    """A rubric's has levels. A marking guide's has points, and advice for markers."""

    id: int
    title: str
    levels: list[Level] = field(default_factory=list)
    points: float = 0
    advice: str = ""


@dataclass
class Form:
    """Moodle's rubric or marking guide."""

    method: Literal["rubric", "guide"]
    rows: list[FormRow]
    ready: bool = True
    #: The rubric's option `lockzeropoints`.
    counts_from_zero: bool = True


@dataclass
class Filled:
    level_id: int | None = None
    points: float | None = None
    remark: str = ""


@dataclass
class Attempt:
    id: int
    responses: list[Response]
    finished: bool
    modified: int
    #: Moodle keeps an assignment's grade and feedback with the attempt.
    score: float | None = None
    feedback: str = ""
    graded_at: int | None = None
    #: Moodle only: the quiz closed before it was submitted.
    abandoned: bool = False
    #: Its `Form` as filled in, by row id.
    filled: dict[int, Filled] = field(default_factory=dict)
    #: Canvas only: the responses as they stood before each regrade, and the points that a teacher added to the total.
    superseded: list[list[Response]] = field(default_factory=list)
    fudge: float = 0

    @property
    def total(self) -> float:
        return sum(response.points or 0 for response in self.responses)

    @property
    def worth(self) -> float:
        return sum(response.question.points for response in self.responses)


@dataclass
class Comment:
    author_id: str
    text: str
    attempt: int | None


@dataclass
class Work:
    attempts: list[Attempt] = field(default_factory=list)
    excused: bool = False
    #: Canvas's comments, and the attempt that its grade was given to.
    comments: list[Comment] = field(default_factory=list)
    graded_attempt: int = 0
    #: Canvas's verdict on work that is complete or incomplete, and its rubric as filled in, by criterion id.
    complete: bool = False
    assessment: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: Moodle's marking workflow.
    state: str = "notmarked"
    marker_id: str = ""
    #: Whom Moodle names as the grader. Empty for the service's user.
    grader_id: str = ""
    #: Canvas numbers a quiz submission's versions apart from its attempts, and the two can drift.
    versions_drifted: bool = False


@dataclass
class Coursework:
    id: int
    kind: Literal["assignment", "quiz", "new-quiz"]
    questions: list[Question]
    #: Its column of the gradebook, which AGS does not list.
    column: Column
    published: bool = True
    blind: bool = False
    teams: bool = False
    rubric: bool = False
    scale: bool = False
    #: Canvas only.
    moderated: bool = False
    #: Its grades are hidden from students until a teacher posts them.
    unposted: bool = False
    late_penalty: float = 0
    #: Its rubric's criteria as the API gives them. `rubric` says whether they make the grade.
    criteria: list[dict[str, Any]] = field(default_factory=list)
    #: Graded in letters: the lowest share of each, best first. Empty stands for the course's scheme.
    letters: dict[str, float] | None = None
    #: Moodle only.
    form: Form | None = None
    steps: list[str] = field(default_factory=lambda: ["Not yet", "Good", "Excellent"])
    comments: bool = True
    workflow: bool = False
    allocation: bool = False
    separate_groups: bool = False
    #: Moodle only: its weight in the course total, and the staff from whom an override takes the right to grade it.
    weight: float = 1
    barred: set[str] = field(default_factory=set)
    work: dict[str, Work] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.column.label

    def work_of(self, user_id: str) -> Work:
        return self.work.setdefault(user_id, Work())

    def grade(self, user_id: str) -> Grade:
        return self.column.grades.setdefault(user_id, Grade())


def respond(question: Question, text: str) -> Response:
    if question.kind == "essay":
        return Response(question, text)
    right = text.casefold() in (entry.casefold() for entry in question.key)
    return Response(question, text, right, question.points if right else 0.0)
