"""Reading what a Moodle Assignment holds for some students: grades, feedback, and filled-in forms."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from lti_tool.lms.ags import NOT_A_STUDENT
from lti_tool.lms.errors import LmsError, StudentRefused
from lti_tool.lms.gradebook import Grade, for_each
from lti_tool.lms.moodle.bundles import call_for_each
from lti_tool.lms.moodle.grading_forms import Form
from lti_tool.lms.moodle.service import Service
from lti_tool.lms.rubrics import Filling
from lti_tool.markup import text_of_html

Rows = Mapping[str, dict[str, Any]]

#: What Moodle stores for a grade that has not been given.
_NO_GRADE = -1
#: Seconds between the time that Moodle gives a row and the row's being there to read, at most.
_SETTLING = 5


class Cells:
    """Each cell's `seen` is the student's submission status."""

    def __init__(self, service: Service, record: dict[str, Any], maximum: float, form: Form | None) -> None:
        self._service = service
        self._record = record
        self._maximum = maximum
        self._form = form
        self._grades = _Listing(self._grades_since, "userid")
        self._instances = _Listing(partial(form.instances, service), "itemid") if form else None

    def read(self, grades: Mapping[str, Grade]) -> dict[str, Grade | LmsError]:
        calls = {user_id: {"assignid": self._record["id"], "userid": user_id} for user_id in grades}
        statuses = call_for_each(self._service, "mod_assign_get_submission_status", calls)
        # The status leaves out what the student cannot see yet.
        withheld = self._record["markingworkflow"] or self._record["blindmarking"]
        rows = self._grades.now() if withheld else {}
        graded: dict[str, dict[str, Any]] = {}

        def cell_of(user_id: str) -> Grade:
            status = statuses[user_id]
            if isinstance(status, LmsError):
                raise status
            if "lastattempt" not in status:
                raise StudentRefused(NOT_A_STUDENT)
            if shown := _shown(status, grades[user_id].attempt["number"]):
                row, comment = shown
            else:
                row = rows.get(user_id)
                comment = self._unreleased_comment(status, row)
            points = float(row["grade"] or _NO_GRADE) if row else _NO_GRADE
            # An assignment that hides its graders may name none.
            if row and (points >= 0 or row["grader"] > 0):
                graded[user_id] = row
            hidden = bool(withheld) and not shown
            return Grade(points if points >= 0 else None, self._maximum, comment, hidden=hidden, seen=status)

        cells = for_each(grades, cell_of)
        for user_id, fillings in self._fillings(graded).items():
            if isinstance(cell := cells[user_id], Grade):
                cells[user_id] = replace(cell, fillings=fillings)
        return cells

    def _fillings(self, graded: Rows) -> dict[str, dict[str, Filling]]:
        """By user id, for these grade rows. A form is mostly as old as its grade, which spares listing them all."""
        if not (self._form and self._instances and graded):
            return {}
        ids = {user_id: str(row["id"]) for user_id, row in graded.items()}
        instances = self._instances.now(min(row["timemodified"] for row in graded.values()) - _SETTLING)
        if any(grade_id not in instances for grade_id in ids.values()):
            instances = self._instances.now()
        return {user_id: self._form.fillings(instances.get(grade_id, {})) for user_id, grade_id in ids.items()}

    def _unreleased_comment(self, status: dict[str, Any], row: dict[str, Any] | None) -> str:
        """No service gives it, so the workflow's state stands in for whatever a marker has written."""
        state = status["lastattempt"]["gradingstatus"]
        in_hand = row and row["grader"] > 0 and self._record["markingworkflow"] and state != "released"
        return f"[{state}]" if in_hand else ""

    def _grades_since(self, since: int) -> list[dict[str, Any]]:
        reply = self._service.call("mod_assign_get_grades", assignmentids=[self._record["id"]], since=since)
        return [row for assignment in reply["assignments"] for row in assignment["grades"]]


class _Known(NamedTuple):
    """The rows that changed between two times, and perhaps later ones."""

    earliest: float
    complete_until: int
    rows: Rows


class _Listing:
    """A list of the whole class that has no filter by student, so only what changed since the last time is asked."""

    def __init__(self, changed_since: Callable[[int], list[dict[str, Any]]], key: str) -> None:
        self._changed_since = changed_since
        self._key = key
        #: Replaced as one, so that each thread goes on from times and the rows that belong to them.
        self._known = _Known(math.inf, 0, {})

    def now(self, back_to: int = 0) -> Rows:
        """At least the rows that have changed since then."""
        known = self._known
        if back_to < known.earliest:
            known = _Known(back_to, back_to, {})
        changed = self._changed_since(known.complete_until)
        rows = {**known.rows, **{str(row[self._key]): row for row in changed}}
        complete_until = max([known.complete_until, *(row["timemodified"] - _SETTLING for row in changed)])
        self._known = _Known(known.earliest, complete_until, rows)
        return rows


def plugin_text(plugins: list[dict[str, Any]], kind: str) -> str:
    fields = (field for plugin in plugins if plugin["type"] == kind for field in plugin.get("editorfields", []))
    return "\n".join(text_of_html(field["text"]) for field in fields)


def _shown(status: dict[str, Any], attempt: int) -> tuple[dict[str, Any] | None, str] | None:
    """The attempt's grade row and comment, if the status has them."""
    # A grade below the pass mark may reopen the submission at once.
    for earlier in status.get("previousattempts", []):
        if earlier["attemptnumber"] == attempt:
            return earlier.get("grade"), plugin_text(earlier.get("feedbackplugins", []), "comments")
    feedback = status.get("feedback", {})
    if "grade" in feedback:
        return feedback["grade"], plugin_text(feedback.get("plugins", []), "comments")
    return None
