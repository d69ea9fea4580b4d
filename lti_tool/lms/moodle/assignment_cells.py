"""Reading what a Moodle Assignment holds for some students: grades, feedback, and filled-in forms."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from lti_tool.lms.ags import NOT_A_STUDENT
from lti_tool.lms.errors import LmsError, StudentRefused
from lti_tool.lms.gradebook import Grade, for_each
from lti_tool.lms.moodle.bundles import call_for_each
from lti_tool.lms.moodle.grading_forms import Form
from lti_tool.lms.moodle.service import Service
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
        instances = self._instances.now() if self._instances else {}

        def cell_of(user_id: str) -> Grade:
            status = statuses[user_id]
            if isinstance(status, LmsError):
                raise status
            if "lastattempt" not in status:
                raise StudentRefused(NOT_A_STUDENT)
            if shown := _shown(status, grades[user_id].attempt["number"]):
                return replace(self._cell(*shown, instances), seen=status)
            row = rows.get(user_id)
            cell = self._cell(row, self._unreleased_comment(status, row), instances)
            return replace(cell, hidden=bool(withheld), seen=status)

        return for_each(grades, cell_of)

    def _cell(self, row: dict[str, Any] | None, comment: str, instances: Rows) -> Grade:
        points = float(row["grade"] or _NO_GRADE) if row else _NO_GRADE
        instance = instances.get(str(row["id"])) if row and instances else None
        fillings = self._form.fillings(instance) if self._form and instance else {}
        return Grade(points if points >= 0 else None, self._maximum, comment, fillings=fillings)

    def _unreleased_comment(self, status: dict[str, Any], row: dict[str, Any] | None) -> str:
        """No service gives it, so the workflow's state stands in for whatever a marker has written."""
        state = status["lastattempt"]["gradingstatus"]
        in_hand = row and row["grader"] > 0 and self._record["markingworkflow"] and state != "released"
        return f"[{state}]" if in_hand else ""

    def _grades_since(self, since: int) -> list[dict[str, Any]]:
        reply = self._service.call("mod_assign_get_grades", assignmentids=[self._record["id"]], since=since)
        return [row for assignment in reply["assignments"] for row in assignment["grades"]]


class _Listing:
    """A list of the whole class that has no filter by student, so only what changed since the last time is asked."""

    def __init__(self, changed_since: Callable[[int], list[dict[str, Any]]], key: str) -> None:
        self._changed_since = changed_since
        self._key = key
        #: Replaced as one, so that each thread goes on from a time and the rows that belong to it.
        self._known: tuple[int, Rows] = (0, {})

    def now(self) -> Rows:
        since, known = self._known
        changed = self._changed_since(since)
        rows = {**known, **{str(row[self._key]): row for row in changed}}
        self._known = max([since, *(row["timemodified"] - _SETTLING for row in changed)]), rows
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
