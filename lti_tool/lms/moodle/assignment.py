"""A Moodle Assignment with online text."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from html import escape, unescape
from typing import Any

from lti_tool.lms.ags import NOT_A_STUDENT
from lti_tool.lms.claims import Member
from lti_tool.lms.errors import LmsError, StudentRefused
from lti_tool.lms.gradebook import Grade, Gradebook
from lti_tool.lms.moodle.service import NO_RIGHTS, Service, Unreportable
from lti_tool.lms.sources import (
    NOMINAL_POINTS,
    NOT_IN_POINTS,
    OUTDATED,
    RUBRIC,
    Batch,
    Description,
    Item,
    Response,
    Work,
)
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

_NO_COMMENTS = N_("Moodle would drop your feedback. Switch on “Feedback comments” in the assignment, then pull again.")
_BLIND = N_("Marking is anonymous. Students see feedback on release, and grades once you reveal identities in Moodle.")
_WORKFLOW = N_(
    "A release sets the marking workflow state to “Released”, so it takes someone who may do that in Moodle."
)
_TEAMS = N_("Each member of a group has a copy of the group's answer, and is given a grade of their own.")
_FILES = N_("Attached files are not read. An answer shows only their names.")
_REOPENED = N_("The submission was reopened or is a draft again. Pull again once the student has handed it in.")
_HTML = 1


def enabled(record: dict[str, Any], subtype: str, plugin: str) -> bool:
    wanted = {"subtype": subtype, "plugin": plugin, "name": "enabled", "value": "1"}
    return any(wanted.items() <= config.items() for config in record["configs"])


class Assignment:
    def __init__(self, service: Service, course_id: str, record: dict[str, Any], may_release: bool) -> None:
        self._service, self._course_id, self._record, self._may_release = service, course_id, record, may_release
        self._title = unescape(record["name"])
        # A negative grade is the id of a scale.
        points = float(record["grade"]) if record["grade"] > 0 else NOMINAL_POINTS
        self._item = Item("text", text_of_html(record.get("intro", "")) or self._title, points)

    def describe(self) -> Description:
        record = self._record
        blind = bool(record["blindmarking"] and not record["revealidentities"])
        notes = {
            _BLIND: blind,
            _WORKFLOW: record["markingworkflow"],
            _TEAMS: record["teamsubmission"],
            _FILES: enabled(record, "assignsubmission", "file"),
        }
        applying = [note for note, applies in notes.items() if applies]
        return Description(self._title, self._item.points, [self._item], blind, self._obstacle(), applying)

    def students(self) -> list[Member]:
        return [member for member in self._service.enrolled(self._course_id) if member.lms_id in self._groups]

    def batches(
        self, students: Sequence[str], cursor: str | None, known: Mapping[str, dict[str, Any]]
    ) -> Iterator[Batch]:
        function = "mod_assign_get_submissions"
        found = self._service.call(function, assignmentids=[self._record["id"]], status="submitted")["assignments"]
        if not found:
            raise LmsError(NO_RIGHTS, function=function)
        rows = {(str(row["userid"]), row["groupid"]): row for row in found[0]["submissions"]}
        works = []
        for user_id in students:
            # A group's text is on a row without a user. Its members' own rows are empty.
            owner = ("0", self._groups[user_id]) if self._record["teamsubmission"] else (user_id, 0)
            if row := rows.get(owner):
                works.append(Work(user_id, [Response(self._item, _answer(row))], _attempt(row)))
        yield Batch(works, None, len(students))

    def gradebook(self) -> Gradebook:
        if obstacle := self._obstacle():
            raise LmsError(obstacle)
        if not self._may_release:
            raise LmsError(N_("You may not release this assignment's grades in Moodle. A teacher who may can retry."))
        return _Grades(self._service, self._course_id, self._record)

    @cached_property
    def _groups(self) -> dict[str, int]:
        """Each participant's submission group. 0 is Moodle's default group."""
        listed = self._service.call(
            "mod_assign_list_participants", assignid=self._record["id"], groupid=0, filter="", onlyids=1
        )
        return {str(participant["id"]): participant.get("groupid", 0) for participant in listed}

    def _obstacle(self) -> str | None:
        if self._record["grade"] <= 0:
            return NOT_IN_POINTS
        function = "core_course_get_course_module"
        module = self._service.call(function, cmid=self._record["cmid"])["cm"]
        # Without the rights to see it, a rubric is simply left out.
        if "advancedgrading" not in module:
            raise LmsError(NO_RIGHTS, function=function)
        if any(area["method"] for area in module["advancedgrading"]):
            return RUBRIC
        return None if enabled(self._record, "assignfeedback", "comments") else _NO_COMMENTS


class _Grades:
    """Moodle answers the same whether or not it stored a grade, and stores the comment of one that it drops."""

    def __init__(self, service: Service, course_id: str, record: dict[str, Any]) -> None:
        self._service, self._course_id, self._record = service, course_id, record
        self._maximum = float(record["grade"])
        self._status: dict[str, Any] = {}
        self._rows: dict[str, dict[str, Any]] = {}
        self._since = 0

    def read(self, user_id: str, grade: Grade) -> Grade:
        status = self._status = self._service.call(
            "mod_assign_get_submission_status", assignid=self._record["id"], userid=user_id
        )
        if "lastattempt" not in status:
            raise StudentRefused(NOT_A_STUDENT)
        # A grade below the pass mark may reopen the submission at once.
        for earlier in status.get("previousattempts", []):
            if earlier["attemptnumber"] == grade.attempt["number"]:
                return self._grade(earlier.get("grade"), _text(earlier.get("feedbackplugins", []), "comments"))
        if "grade" in (feedback := status.get("feedback", {})):
            return self._grade(feedback["grade"], _text(feedback.get("plugins", []), "comments"))
        if not (self._record["markingworkflow"] or self._record["blindmarking"]):
            return self._grade(None, "")
        # The status leaves out what the student cannot see yet. No service gives an unreleased comment.
        row, state = self._row(user_id), status["lastattempt"]["gradingstatus"]
        in_hand = row and row["grader"] > 0 and self._record["markingworkflow"] and state != "released"
        return self._grade(row, f"[{state}]" if in_hand else "")

    def write(self, user_id: str, grade: Grade, current: Grade) -> None:
        latest = self._status["lastattempt"].get("teamsubmission" if self._record["teamsubmission"] else "submission")
        if not latest or latest["status"] != "submitted":
            raise StudentRefused(_REOPENED)
        if _attempt(latest) != grade.attempt:
            raise StudentRefused(OUTDATED)
        if self._status.get("feedback", {}).get("gradefordisplay") and self._fixed(user_id, grade, current):
            raise StudentRefused(
                N_("The grade is overridden or locked in Moodle's gradebook. Undo that there, then retry.")
            )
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

    def _grade(self, row: dict[str, Any] | None, comment: str) -> Grade:
        points = float(row["grade"] or -1) if row else -1
        return Grade(points if points >= 0 else None, self._maximum, comment)

    def _row(self, user_id: str) -> dict[str, Any] | None:
        """The service has no filter by student, so ask only for what changed since the last time."""
        reply = self._service.call("mod_assign_get_grades", assignmentids=[self._record["id"]], since=self._since)
        for row in (row for assignment in reply["assignments"] for row in assignment["grades"]):
            self._rows[str(row["userid"])] = row
            self._since = max(self._since, row["timemodified"] - 1)
        return self._rows.get(user_id)

    def _fixed(self, user_id: str, grade: Grade, current: Grade) -> bool:
        """Whether the grade that the gradebook has is out of the assignment's hands."""
        try:
            report = self._service.call("gradereport_user_get_grade_items", courseid=self._course_id, userid=user_id)
        except Unreportable:
            # Then only the plain case can be told beforehand. Reading back finds the others.
            return current.points is None and grade.attempt["number"] == 0
        return any(
            item.get("gradeisoverridden") or item.get("gradeislocked")
            for user in report["usergrades"]
            for item in user["gradeitems"]
            if item.get("cmid") == self._record["cmid"]
        )


def _attempt(row: dict[str, Any]) -> dict[str, Any]:
    return {"number": row["attemptnumber"], "modified": row["timemodified"]}


def _text(plugins: list[dict[str, Any]], kind: str) -> str:
    fields = (field for plugin in plugins if plugin["type"] == kind for field in plugin.get("editorfields", []))
    return "\n".join(text_of_html(field["text"]) for field in fields)


def _answer(row: dict[str, Any]) -> str:
    """With the names of attached files, so that work handed in as a file is not taken for a blank."""
    areas = (area for plugin in row["plugins"] if plugin["type"] == "file" for area in plugin.get("fileareas", []))
    files = [f"[file: {file['filename']}]" for area in areas for file in area.get("files", [])]
    return "\n".join([_text(row["plugins"], "onlinetext"), *files]).strip()
