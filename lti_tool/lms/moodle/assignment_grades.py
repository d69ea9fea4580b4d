"""Writing the grades of a Moodle Assignment."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from html import escape
from typing import Any

from lti_tool.lms.errors import LmsError, StudentRefused
from lti_tool.lms.gradebook import Change, Grade, Gradebook, for_each
from lti_tool.lms.moodle.assignment_cells import Cells
from lti_tool.lms.moodle.bundles import BUNDLE, call_for_each
from lti_tool.lms.moodle.grading_forms import Form
from lti_tool.lms.moodle.service import FIXED, Service, Unreportable
from lti_tool.lms.rubrics import Filling
from lti_tool.lms.sources import OUTDATED
from lti_tool.messages import N_

_REOPENED = N_("The submission was reopened or is a draft again. Pull again once the student has handed it in.")
#: Moodle's `FORMAT_HTML`.
_HTML = 1
#: Students in one request, where the site takes bundles. Moodle needs about a tenth of a second to store a grade.
_BUNDLED = 10


class AssignmentGrades(Gradebook):
    """Moodle answers the same whether or not it stored a grade, and stores the comment of one that it drops."""

    lanes = 6

    def __init__(
        self, service: Service, course_id: str, record: dict[str, Any], maximum: float, form: Form | None
    ) -> None:
        self._service = service
        self._course_id = course_id
        self._record = record
        self._maximum = maximum
        self._form = form
        self._cells = Cells(service, record, maximum, form)
        self.lot = _BUNDLED if service.offers(BUNDLE) else 1

    def read_lot(self, grades: Mapping[str, Grade]) -> Mapping[str, Grade | LmsError]:
        return self._cells.read(grades)

    def write_lot(self, changes: Mapping[str, Change]) -> Mapping[str, LmsError | None]:
        reports = self._reports([user_id for user_id, change in changes.items() if _in_gradebook(change.current)])

        def checked(user_id: str) -> dict[str, Any]:
            self._check_attempt(changes[user_id])
            if user_id in reports:
                self._check_not_fixed(changes[user_id], reports[user_id])
            return self._arguments(user_id, changes[user_id].grade)

        prepared = for_each(changes, checked)
        calls = {user_id: call for user_id, call in prepared.items() if not isinstance(call, LmsError)}
        results = prepared | call_for_each(self._service, "mod_assign_save_grade", calls)
        return {user_id: result for user_id, result in results.items() if isinstance(result, LmsError)}

    def shows(self, found: Grade, grade: Grade) -> bool:
        if not (self._form and grade.fillings):
            return super().shows(found, grade)
        due = self._form.grades_for(grade.fillings, self._maximum, on_a_scale=self._record["grade"] < 0)
        right_points = any(found.same_points(replace(found, points=points)) for points in due)
        return (
            right_points and _has_only_ours(found, grade) and found.same_comment(grade) and found.same_fillings(grade)
        )

    def holds(self, found: Grade, grade: Grade) -> bool:
        # Editing a form changes what its stored levels are worth, or sets them aside until they are graded again.
        as_it_was = _has_only_ours(found, grade) and found.same_points(grade) and found.same_comment(grade)
        return as_it_was or self.shows(found, grade)

    def overridden(self, user_id: str, found: Grade) -> bool:
        if not _in_gradebook(found):
            return False
        return bool(self._flagged(self._reports([user_id])[user_id], "gradeisoverridden"))

    def _check_attempt(self, change: Change) -> None:
        name = "teamsubmission" if self._record["teamsubmission"] else "submission"
        latest = change.current.seen["lastattempt"].get(name)
        if not latest or latest["status"] != "submitted":
            raise StudentRefused(_REOPENED)
        if attempt_of(latest) != change.grade.attempt:
            raise StudentRefused(OUTDATED)

    def _check_not_fixed(self, change: Change, report: Any) -> None:
        fixed = self._flagged(report, "gradeisoverridden", "gradeislocked")
        # Without the report, only the plain case can be told beforehand. Reading back finds the others.
        if fixed or (fixed is None and change.current.points is None and change.grade.attempt["number"] == 0):
            raise StudentRefused(FIXED)

    def _arguments(self, user_id: str, grade: Grade) -> dict[str, Any]:
        comment = {"text": escape(grade.comment).replace("\n", "<br>"), "format": _HTML}
        arguments = {
            "assignmentid": self._record["id"],
            "userid": user_id,
            "grade": grade.out_of(self._maximum),
            "attemptnumber": grade.attempt["number"],
            "addattempt": 0,
            "workflowstate": "released" if self._record["markingworkflow"] else "",
            "applytoall": 0,
            "plugindata": {"assignfeedbackcomments_editor": comment},
        }
        if self._form:
            arguments["advancedgradingdata"] = self._form.arguments(grade.fillings)
        return arguments

    def _reports(self, user_ids: Collection[str]) -> dict[str, Any]:
        """Each student's row of the gradebook, or the error that Moodle gave for it."""
        calls = {user_id: {"courseid": self._course_id, "userid": user_id} for user_id in user_ids}
        return call_for_each(self._service, "gradereport_user_get_grade_items", calls)

    def _flagged(self, report: Any, *flags: str) -> bool | None:
        """Whether the assignment's cell has one of these flags. None if Moodle cannot say."""
        if isinstance(report, Unreportable):
            return None
        if isinstance(report, LmsError):
            raise report
        cells = (cell for user in report["usergrades"] for cell in user["gradeitems"])
        own = [cell for cell in cells if cell.get("cmid") == self._record["cmid"]]
        return any(cell.get(flag) for cell in own for flag in flags)


def attempt_of(row: dict[str, Any]) -> dict[str, Any]:
    return {"number": row["attemptnumber"], "modified": row["timemodified"]}


def _in_gradebook(cell: Grade) -> bool:
    return bool(cell.seen.get("feedback", {}).get("gradefordisplay"))


def _has_only_ours(found: Grade, grade: Grade) -> bool:
    return all(_same_choice(filling, grade.fillings.get(row_id)) for row_id, filling in found.fillings.items())


def _same_choice(found: Filling, ours: Filling | None) -> bool:
    if ours is None or found.remark.split() != ours.remark.split():
        return False
    return found.level_id == ours.level_id if found.level_id else found.points == ours.points
