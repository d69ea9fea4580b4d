"""Reading and writing the grades of a Moodle Assignment."""

from dataclasses import replace
from html import escape
from typing import Any

from lti_tool.lms.ags import NOT_A_STUDENT
from lti_tool.lms.errors import StudentRefused
from lti_tool.lms.gradebook import Grade, OneByOne
from lti_tool.lms.moodle.grade_report import GradeReport
from lti_tool.lms.moodle.service import Service, Unreportable
from lti_tool.lms.sources import OUTDATED
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

_REOPENED = N_("The submission was reopened or is a draft again. Pull again once the student has handed it in.")
_FIXED = N_(
    "The grade is overridden or locked in Moodle's gradebook. In the grader report, choose “Edit grade” on the "
    "student's cell and untick “Overridden” and “Locked”. Then retry."
)
#: Moodle's `FORMAT_HTML`.
_HTML = 1
#: What Moodle stores for a grade that has not been given.
_NO_GRADE = -1


class AssignmentGrades(OneByOne):
    """Moodle answers the same whether or not it stored a grade, and stores the comment of one that it drops."""

    def __init__(self, service: Service, course_id: str, record: dict[str, Any]) -> None:
        self._service = service
        self._report = GradeReport(service, course_id)
        self._record = record
        self._maximum = float(record["grade"])
        self._status: dict[str, Any] = {}
        self._rows: dict[str, dict[str, Any]] = {}
        self._since = 0

    def read(self, user_id: str, grade: Grade) -> Grade:
        status = self._service.call("mod_assign_get_submission_status", assignid=self._record["id"], userid=user_id)
        self._status = status
        if "lastattempt" not in status:
            raise StudentRefused(NOT_A_STUDENT)
        # A grade below the pass mark may reopen the submission at once.
        for earlier in status.get("previousattempts", []):
            if earlier["attemptnumber"] == grade.attempt["number"]:
                return self._grade(earlier.get("grade"), plugin_text(earlier.get("feedbackplugins", []), "comments"))
        feedback = status.get("feedback", {})
        if "grade" in feedback:
            return self._grade(feedback["grade"], plugin_text(feedback.get("plugins", []), "comments"))
        if not (self._record["markingworkflow"] or self._record["blindmarking"]):
            return self._grade(None, "")
        # The status leaves out what the student cannot see yet. No service gives an unreleased comment.
        row = self._row(user_id)
        state = status["lastattempt"]["gradingstatus"]
        in_hand = row and row["grader"] > 0 and self._record["markingworkflow"] and state != "released"
        return replace(self._grade(row, f"[{state}]" if in_hand else ""), hidden=True)

    def write(self, user_id: str, grade: Grade, current: Grade) -> None:
        latest = self._status["lastattempt"].get("teamsubmission" if self._record["teamsubmission"] else "submission")
        if not latest or latest["status"] != "submitted":
            raise StudentRefused(_REOPENED)
        if attempt_of(latest) != grade.attempt:
            raise StudentRefused(OUTDATED)
        if self._in_gradebook:
            fixed = self._flagged(user_id, "gradeisoverridden", "gradeislocked")
            # Without the report, only the plain case can be told beforehand. Reading back finds the others.
            if fixed or (fixed is None and current.points is None and grade.attempt["number"] == 0):
                raise StudentRefused(_FIXED)
        comment = {"text": escape(grade.comment).replace("\n", "<br>"), "format": _HTML}
        self._service.call(
            "mod_assign_save_grade",
            assignmentid=self._record["id"],
            userid=user_id,
            grade=grade.out_of(self._maximum),
            attemptnumber=grade.attempt["number"],
            addattempt=0,
            workflowstate="released" if self._record["markingworkflow"] else "",
            applytoall=0,
            plugindata={"assignfeedbackcomments_editor": comment},
        )

    def shows(self, found: Grade, grade: Grade) -> bool:
        return found.same_points(grade) and found.same_comment(grade)

    def holds(self, found: Grade, grade: Grade) -> bool:
        return self.shows(found, grade)

    def overridden(self, user_id: str, found: Grade) -> bool:
        return self._in_gradebook and bool(self._flagged(user_id, "gradeisoverridden"))

    def _grade(self, row: dict[str, Any] | None, comment: str) -> Grade:
        points = float(row["grade"] or _NO_GRADE) if row else _NO_GRADE
        return Grade(points if points >= 0 else None, self._maximum, comment)

    def _row(self, user_id: str) -> dict[str, Any] | None:
        """The service has no filter by student, so ask only for what changed since the last time."""
        reply = self._service.call("mod_assign_get_grades", assignmentids=[self._record["id"]], since=self._since)
        for row in (row for assignment in reply["assignments"] for row in assignment["grades"]):
            self._rows[str(row["userid"])] = row
            self._since = max(self._since, row["timemodified"] - 1)
        return self._rows.get(user_id)

    @property
    def _in_gradebook(self) -> bool:
        """Whether the student who was last read has a grade there."""
        return bool(self._status.get("feedback", {}).get("gradefordisplay"))

    def _flagged(self, user_id: str, *flags: str) -> bool | None:
        """Whether the gradebook's cell has one of these flags. None if Moodle cannot say."""
        try:
            cells = self._report.cells(user_id)
        except Unreportable:
            return None
        own = [cell for cell in cells if cell.get("cmid") == self._record["cmid"]]
        return any(cell.get(flag) for cell in own for flag in flags)


def attempt_of(row: dict[str, Any]) -> dict[str, Any]:
    return {"number": row["attemptnumber"], "modified": row["timemodified"]}


def plugin_text(plugins: list[dict[str, Any]], kind: str) -> str:
    fields = (field for plugin in plugins if plugin["type"] == kind for field in plugin.get("editorfields", []))
    return "\n".join(text_of_html(field["text"]) for field in fields)
