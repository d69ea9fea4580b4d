"""One turn of a worker at an activity's gradebook. Each student gets one try in it."""

import time

from lti_tool.db.activities import Activity
from lti_tool.jobs.runs import Run
from lti_tool.lms.errors import Throttled, TransientError

#: Seconds that one activity keeps the worker before other courses get their turn.
TURN = 5


class TurnOver(Exception):
    """The rest of the work must wait for the next turn."""


class Turn:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.db = run.db
        self.activity = run.db.get_one(Activity, run.subject_id)
        #: The students who have had their try, and must wait for a later turn, by person id.
        self.delayed: set[int] = set()
        #: The last transient error that delayed someone. The task ends with it, so that it is run again.
        self.error: TransientError | None = None
        self._end = float("inf")

    def delay(self, person_id: int, error: TransientError) -> None:
        """Go on without this student, unless the LMS wants to hear of nobody for a while."""
        if isinstance(error, Throttled):
            raise error
        self.error = error
        self.delayed.add(person_id)

    def skip(self, person_id: int) -> None:
        """Go on without this student, and have no other turn on their account."""
        self.delayed.add(person_id)

    def advance(self) -> None:
        self.run.advanced = True

    def check_time(self) -> None:
        """Call after each step. The turn starts with the first, so an LMS that is slow to open gets a whole one."""
        self._end = min(self._end, time.monotonic() + TURN)
        if time.monotonic() >= self._end:
            raise TurnOver
