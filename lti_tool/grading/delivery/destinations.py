"""Opening the gradebook that an activity's grades go to, and bringing its column to the maximum that she chose."""

from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2s
from typing import Any

from sqlalchemy import update

from lti_tool.db.courses import Person
from lti_tool.db.database import get_or_create
from lti_tool.db.releases import GradebookColumn
from lti_tool.grading.delivery.delivery_turn import Turn
from lti_tool.grading.release import columns
from lti_tool.grading.sources import pulled_sources
from lti_tool.lms.ags import AgsGradebook, find_or_create_column
from lti_tool.lms.claims import PROVISIONAL
from lti_tool.lms.errors import LmsError, Throttled, TransientError
from lti_tool.lms.gradebook import Gradebook
from lti_tool.lms.rubrics import Rubric
from lti_tool.messages import N_, stored_message
from lti_tool.platforms import credentials

#: Tries at emptying a cell that a resize filled, before the class's grades go on without that.
MOST_PASSES = 3
_NOT_STAFF = N_("The person who released this is no longer on the course's staff. Retry to send it in your own name.")
_ZEROS_LEFT = N_(
    "Changing the maximum made the LMS put 0 in empty cells, and the tool could not empty all of them again "
    "(%(count)s left). Look for them in the gradebook."
)


@dataclass(frozen=True)
class Destination:
    gradebook: Gradebook
    #: What it is out of, as far as that is known.
    maximum: float | None
    #: It is the assignment or quiz that the answers were pulled from, and no column of the tool's.
    original: bool
    #: The `Source.route`.
    route: int = 0
    #: The original's rubric or scale, as it is now.
    rubric: Rubric | None = None

    def id_of(self, person: Person) -> str:
        return person.api_id if self.original or person.lms_id.startswith(PROVISIONAL) else person.lms_id


class Destinations:
    """Those of one activity, for one turn. An original is opened with each sender's own rights."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._run = turn.run
        self._db = turn.db
        self._activity = turn.activity
        self._source = pulled_sources.of(turn.db, turn.activity)
        #: Read once, with the route: the teacher may change both during the turn.
        self.to_original = self._source is not None and not self._source.own_column
        self.route = self._source.route if self._source else 0
        self._originals: dict[int, Destination] = {}

    def open(self, sender_id: int | None) -> Destination:
        sender = self._db.get_one(Person, sender_id, populate_existing=True)
        if sender.role != "staff":
            raise LmsError(_NOT_STAFF)
        if self._source is None or not self.to_original:
            return self.checked_column()
        if sender.id not in self._originals:
            original = credentials.catalogue_for(self._run.tool, self._db, sender).open(self._source.key)
            described = original.describe()
            rubric = next((item.rubric for item in described.items if item.rubric), None)
            self._originals[sender.id] = Destination(original.gradebook(), described.points, True, self.route, rubric)
        return self._originals[sender.id]

    @property
    def rerouted(self) -> bool:
        return self._source is not None and self._source.route != self.route

    def checked_column(self) -> Destination:
        """The tool's column, read afresh, and resized if she has asked for that."""
        gradebook = self.column
        gradebook.read_column()
        row = get_or_create(self._db, GradebookColumn, activity_id=self._activity.id)
        self._db.refresh(row)
        self._run.commit()
        wanted = row.resize_to
        # If someone has given it a third maximum since she chose, she is asked again.
        if wanted and wanted != row.maximum and gradebook.maximum in (None, row.maximum):
            self._resize(row, wanted)
        if gradebook.maximum not in (None, row.maximum):
            row.maximum = gradebook.maximum
            row.scaled_from = None
            row.cause = None
        self._db.execute(update(GradebookColumn).filter_by(id=row.id, resize_to=wanted).values(resize_to=None))
        self._run.commit()
        if row.repair is not None:
            self._empty_false_zeros(row, row.repair)
        return Destination(gradebook, row.maximum, original=False, route=self.route)

    @cached_property
    def column(self) -> AgsGradebook:
        course = self._activity.course
        if course.platform.removed:
            raise LmsError(N_("This LMS is no longer registered."))
        url = self._activity.column_url or self._find_or_create_column()
        return credentials.open_column(self._run.tool, course, url)

    def _find_or_create_column(self) -> str:
        activity = self._activity
        course = activity.course
        if not course.columns_url:
            raise LmsError(N_("The LMS does not let the tool send grades. Ask its administrator to allow that."))
        title = f"{activity.title} (groupgrade)" if self._source else activity.title
        points = columns.fit_of(self._db, activity).target
        connection = self._run.tool.connection(course.platform)
        url = find_or_create_column(connection, course.columns_url, activity.link_id, activity.uuid, title, points)
        activity.column_url = url
        self._run.commit()
        return url

    def _resize(self, row: GradebookColumn, maximum: float) -> None:
        try:
            # Stored first, so that the repair is made even if the reply is lost or the worker dies.
            true_zeros = [self._digest(user_id) for user_id in self.column.doubtful_zeros()]
            row.repair = {"zeros": true_zeros, "passes": 0}
            self._run.commit()
            self.column.resize(maximum)
        except TransientError:
            raise
        except LmsError as error:
            row.cause = error.message
            row.repair = None

    def _empty_false_zeros(self, row: GradebookColumn, repair: dict[str, Any]) -> None:
        true_zeros = set(repair["zeros"])
        errors = []
        for user_id, found in self.column.doubtful_zeros().items():
            if self._digest(user_id) in true_zeros:
                continue
            try:
                self.column.write(user_id, replace(found, points=None), found)
            except Throttled:
                raise
            except LmsError as error:
                errors.append(error)
            else:
                self._turn.advance()
                self._turn.check_time()
        passes = repair["passes"] + 1
        transient = [error for error in errors if isinstance(error, TransientError)]
        if transient and passes < MOST_PASSES:
            row.repair = repair | {"passes": passes}
            self._run.commit()
            raise transient[0]
        row.repair = None
        if errors:
            row.cause = stored_message(_ZEROS_LEFT, count=len(errors))
        self._run.commit()

    def _digest(self, user_id: str) -> str:
        """So that no LMS id is stored where erasure would miss it."""
        return blake2s(f"{self._activity.uuid} {user_id}".encode(), digest_size=8).hexdigest()
