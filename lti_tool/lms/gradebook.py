"""What a release needs from any place that grades go to."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from lti_tool.lms.errors import ConsentNeeded, LmsError, StudentRefused, Throttled, Untried
from lti_tool.lms.rubrics import ROUNDING, Filling
from lti_tool.logs import log_unexpected
from lti_tool.messages import N_

T = TypeVar("T")

#: Seconds that the reading of a lot may take, and then its writing. The rest must not be written unless read again.
FRESH = 5


def goes_by_question(attempt: dict[str, Any] | None) -> bool:
    """Whether this work gets points per question, as in a Classic Quiz. The LMS then works out the total itself."""
    return "worth" in (attempt or {})


@dataclass(frozen=True)
class Grade:
    """A gradebook cell. `points` is None when it is empty."""

    points: float | None = None
    maximum: float = 1.0
    comment: str = ""
    #: Points and feedback by question, for an LMS that keeps them so.
    parts: dict[str, tuple[float | None, str]] = field(default_factory=dict)
    #: The `Work.attempt` that was graded.
    attempt: dict[str, Any] = field(default_factory=dict)
    changed_at: datetime | None = None
    #: The cell holds only what the LMS worked out by itself.
    automatic: bool = False
    #: The LMS does not show it to the student yet.
    hidden: bool = False
    #: The cell may hold feedback that the LMS does not reveal.
    obscure: bool = False
    #: The LMS's rubric as it is filled in, by `Row.id`.
    fillings: dict[str, Filling] = field(default_factory=dict)
    #: Whatever else the gradebook that read this cell needs to know when it is handed back. Never stored.
    seen: Any = field(default=None, compare=False, repr=False)

    @property
    def untouched(self) -> bool:
        empty = self.points is None and not self.comment and not self.fillings
        return self.automatic or (empty and not self.obscure)

    def cell(self) -> dict[str, Any]:
        """What a teacher is shown, and agrees to replace, in a form that survives JSON."""
        parts = {item: list(part) for item, part in self.parts.items()}
        cell = {"points": self.points, "maximum": self.maximum, "comment": self.comment, "parts": parts}
        if self.fillings:
            cell["fillings"] = {row: list(filling) for row, filling in self.fillings.items()}
        return cell

    def out_of(self, maximum: float) -> float:
        return round((self.points or 0) * maximum / self.maximum, 2)

    def scaled_to(self, maximum: float) -> "Grade":
        return replace(self, points=None if self.points is None else self.out_of(maximum), maximum=maximum)

    def same_points(self, other: "Grade") -> bool:
        """Whether `other`, put on this grade's scale, is equal to it to two decimals."""
        if self.points is None or other.points is None:
            return self.points is other.points
        return abs(self.points - other.points * self.maximum / other.maximum) < ROUNDING

    def same_comment(self, other: "Grade") -> bool:
        return self.comment.split() == other.comment.split()

    def same_fillings(self, other: "Grade") -> bool:
        """The same rows, each with the same points and remark."""

        def plain(grade: Grade) -> dict[str, tuple[float, list[str]]]:
            return {row: (round(one.points, 2), one.remark.split()) for row, one in grade.fillings.items()}

        return plain(self) == plain(other)


class Change(NamedTuple):
    grade: Grade
    #: What has just been read in its place.
    current: Grade


class Gradebook(ABC):
    """One column, assignment or quiz. Students go through it in lots: each lot is read, written, and read back.

    Several lots are on their way at once, each in a thread, so what is known of one cell belongs in `Grade.seen`.
    An `LmsError` that is returned is that student's alone. One that is raised is the whole lot's, and says nothing of
    which grades were stored.
    """

    #: The most students in a lot. Someone's change in the LMS between a lot's reading and its writing goes unseen, so
    #: a lot should take a second or two at most.
    lot = 1
    #: The most lots on their way at once.
    lanes = 1

    @abstractmethod
    def read_lot(self, grades: Mapping[str, Grade]) -> Mapping[str, Grade | LmsError]:
        """By user id, what is now in the place where each grade would go."""

    @abstractmethod
    def write_lot(self, changes: Mapping[str, Change]) -> Mapping[str, LmsError | None]:
        """Store grades, by user id. Returns the refusals. A `Stale` one has that student read again."""

    def shows(self, found: Grade, grade: Grade) -> bool:
        """Whether `found` is what writing `grade` leaves in this LMS."""
        return found.same_points(grade) and found.same_comment(grade) and found.same_fillings(grade)

    def holds(self, found: Grade, grade: Grade) -> bool:
        """Whether all that a write would replace in `found` is `grade`'s own. A write may only add comments."""
        return self.shows(found, grade)

    def overridden(self, user_id: str, found: Grade) -> bool:
        """Whether a teacher's grade stands over this cell, so that no write would show."""
        return False


class OneByOne(Gradebook):
    """For an LMS that takes a request for each student. One that can read many at once overrides `read_lot`."""

    @abstractmethod
    def read(self, user_id: str, grade: Grade) -> Grade: ...

    @abstractmethod
    def write(self, user_id: str, grade: Grade, current: Grade) -> None: ...

    def read_lot(self, grades: Mapping[str, Grade]) -> Mapping[str, Grade | LmsError]:
        return for_each(grades, _while_fresh(lambda user_id: self.read(user_id, grades[user_id])))

    def write_lot(self, changes: Mapping[str, Change]) -> Mapping[str, LmsError | None]:
        return for_each(changes, _while_fresh(lambda user_id: self.write(user_id, *changes[user_id])))


def _while_fresh(step: Callable[[str], T]) -> Callable[[str], T]:
    end = time.monotonic() + FRESH

    def timely(user_id: str) -> T:
        if time.monotonic() > end:
            raise Untried
        return step(user_id)

    return timely


def for_each(user_ids: Iterable[str], step: Callable[[str], T]) -> dict[str, T | LmsError]:
    """Each student's result or error. An error that everyone would meet is raised."""
    results: dict[str, T | LmsError] = {}
    for user_id in user_ids:
        try:
            with about_one_student():
                results[user_id] = step(user_id)
        except (Throttled, ConsentNeeded):
            raise
        except LmsError as error:
            results[user_id] = error
    return results


@contextmanager
def about_one_student() -> Iterator[None]:
    """A reply that lacks what is expected of it is that student's failure."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        log_unexpected(error)
        raise StudentRefused(N_("The LMS sent a reply about this student that cannot be read.")) from None
