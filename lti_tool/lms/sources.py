"""What a pull needs from an LMS: the assignments and quizzes of a course, and the work handed in to each.

Students are named by the id of the LMS's own API, which in Canvas is not the LTI id.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from lti_tool.lms.claims import Member
from lti_tool.lms.gradebook import Gradebook
from lti_tool.lms.rubrics import Rubric
from lti_tool.messages import N_, Message

ASSIGNMENT = "assignment"
QUIZ = "quiz"
#: The key of an assignment or quiz that is not on offer yet goes into an address.
LONGEST_KEY = 100
#: What a question is worth when its assignment is not graded in points.
NOMINAL_POINTS = 100.0

#: Set in a known attempt whose grade is held back.
HELD = "held"
#: In an attempt whose grade goes to a column: the marks that a teacher gave in the LMS, by `Response.number`.
MARKED = "marked"

GONE = N_("The LMS no longer has this assignment or quiz, or does not let you grade it.")
OUTDATED = N_("The student's work changed in the LMS after it was pulled. Pull again, check it, and release.")
NOT_IN_POINTS = N_("This assignment is not graded in points. Change that in its settings, then pull again.")
RUBRIC = N_("This assignment is graded with a rubric or marking guide. Switch to plain points, then pull again.")


@dataclass(frozen=True)
class Offer:
    """An assignment or quiz that the picker lists."""

    key: str
    kind: str
    title: str
    #: Where it stands in the course, such as its section or assignment group.
    place: str = ""
    #: When it is due or closes, in ISO 8601.
    due: str | None = None
    #: How many students have handed in, where the LMS tells that without listing their work.
    handed_in: int | None = None
    #: Why she cannot grade this one here.
    refusal: Message | None = None


@dataclass(frozen=True)
class Item:
    """A question. Its id is the same wherever a random draw put it."""

    id: str
    prompt: str
    points: float
    key: tuple[str, ...] = ()
    #: With a binding one, `points` are the rubric's.
    rubric: Rubric | None = None


@dataclass(frozen=True)
class Response:
    item: Item
    text: str
    #: The question's number as this student saw it.
    number: str = "1"
    #: Any text that changes when the answer's pictures or files do.
    fingerprint: str | None = None


@dataclass(frozen=True)
class Work:
    """What one student handed in. With neither responses nor a hold, the LMS has nothing of theirs."""

    user_id: str
    responses: Sequence[Response] = ()
    #: Whatever the gradebook needs to grade this very attempt, and to notice a later one.
    attempt: dict[str, Any] = field(default_factory=dict)
    #: Where the grade is a whole quiz's: the points earned on, and the worth of, the questions that were not pulled.
    rest: tuple[float, float] | None = None
    #: Students of one team cannot be given different grades.
    team: str | None = None
    #: Why no grade may be released. A message template without values, as are obstacles and notes.
    hold: str | None = None
    #: Likewise, but only while grades go to a column of the tool's own, which takes `rest` into its total.
    column_hold: str | None = None
    #: The LMS's page that shows this work.
    address: str | None = None


@dataclass(frozen=True)
class Batch:
    works: list[Work]
    #: Where to go on from, also in another process. None after the last batch.
    cursor: str | None
    #: How many students this batch dealt with, with or without work.
    covered: int = 0
    #: The LMS is still preparing the work, so there is no point in asking again at once.
    waiting: bool = False


@dataclass(frozen=True)
class Description:
    title: str
    points: float
    #: The questions that are known without looking at any work.
    items: Sequence[Item] = ()
    anonymous: bool = False
    #: Why grades cannot be written to the original, and the way round it.
    obstacle: str | None = None
    notes: Sequence[str] = ()
    #: The LMS has no way of writing to originals of this kind, so grades go to a column of the tool's own.
    unwritable: bool = False
    #: Why a column of the tool's own would make the course's total wrong, and what to change. None if it would not.
    #: It asks the LMS, and takes the attempts that are known, by user id.
    counts_twice: Callable[[Mapping[str, dict[str, Any]]], str | None] | None = None


@dataclass(frozen=True)
class Rights:
    """What one member of staff may grade in a course, and whom. None stands for every student."""

    #: Whether she may grade anything there.
    grades: bool
    #: The pulled sources that she may open.
    keys: Sequence[str] = ()
    #: Whom she may grade in the tool's own activities, and in a source that is not among the `limits`.
    in_the_course: list[Member] | None = None
    limits: Mapping[str, list[Member] | None] = field(default_factory=dict)
    #: Pulled sources that the LMS no longer lists, so that it cannot say whom she may grade in them.
    unlisted: Sequence[str] = ()


class Source(Protocol):
    """One assignment or quiz. Every method may raise an `LmsError`."""

    def describe(self) -> Description: ...

    def students(self) -> list[Member]:
        """Those who take part now: no dropped or test student."""

    def batches(
        self, students: Sequence[str], cursor: str | None, known: Mapping[str, dict[str, Any]]
    ) -> Iterator[Batch]:
        """Each student's work. An attempt that is `known` and unchanged may be left out, unless it has `HELD`."""

    def gradebook(self) -> Gradebook: ...


class Catalogue(Protocol):
    """One course, as far as one member of staff may grade in it."""

    def offers(self) -> list[Offer]: ...

    def rights(self, pulled: Sequence[str]) -> Rights:
        """What she may do with the sources that have these keys."""

    def open(self, key: str) -> Source: ...
