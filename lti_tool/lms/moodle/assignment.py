"""A Moodle Assignment with online text."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from html import unescape
from typing import Any

from lti_tool.lms.claims import Member
from lti_tool.lms.errors import LmsError
from lti_tool.lms.gradebook import Gradebook
from lti_tool.lms.moodle import grading_forms
from lti_tool.lms.moodle.assignment_cells import plugin_text
from lti_tool.lms.moodle.assignment_grades import AssignmentGrades, attempt_of
from lti_tool.lms.moodle.bundles import BUNDLE, call_for_each
from lti_tool.lms.moodle.files import fingerprint_of
from lti_tool.lms.moodle.grading_forms import DEFINITIONS, GUIDE, INSTANCES, RUBRIC, SCALES, Form
from lti_tool.lms.moodle.service import NO_RIGHTS, Service
from lti_tool.lms.rubrics import Rubric
from lti_tool.lms.sources import (
    NOMINAL_POINTS,
    NOT_IN_POINTS,
    Batch,
    Description,
    Item,
    Response,
    Work,
)
from lti_tool.markers import marker
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

_NO_COMMENTS = N_("Moodle would drop your feedback. Switch on “Feedback comments” in the assignment, then pull again.")
_BLIND = N_("Marking is anonymous. Students see feedback on release, and grades once you reveal identities in Moodle.")
_WORKFLOW = N_(
    "A release sets the marking workflow state to “Released”, so it takes someone who may do that in Moodle."
)
_TEAMS = N_("Each member of a group has a copy of the group's answer, and is given a grade of their own.")
_NEW_ATTEMPT = N_("A new attempt is open in Moodle. Pull again once the student has handed it in.")
_NO_FORMS = N_(
    "Moodle does not let the tool read this assignment's rubric or marking guide. Ask the administrator to install "
    "groupgrade's plugin, or switch the assignment to simple direct grading. Then pull again."
)
_NO_FORM = N_(
    "The assignment's grading form is not ready, gives no points, or is neither a rubric nor a marking guide. "
    "Mend that in Moodle, or switch to simple direct grading. Then pull again."
)
_NO_SCALES = N_(
    "Moodle does not let the tool read this assignment's scale. Ask the administrator to install groupgrade's plugin, "
    "or grade the assignment in points. Then pull again."
)
_GUIDE = N_(
    "Each criterion of the marking guide starts with no points and full points. For partial credit, add levels."
)
_LOWEST = N_(
    "The rubric's lowest levels do not add up to 0. Unless its option “Calculate grade having a minimum score of the "
    "minimum achievable grade for the rubric” is ticked, Moodle's grade will differ from the preview's."
)
_FILES = N_("Attached files are not read. An answer shows only their names.")


def enabled(record: dict[str, Any], subtype: str, plugin: str) -> bool:
    wanted = {"subtype": subtype, "plugin": plugin, "name": "enabled", "value": "1"}
    return any(wanted.items() <= config.items() for config in record["configs"])


def handed_in(service: Service, records: Mapping[str, dict[str, Any]]) -> dict[str, int]:
    """By key, how many have submitted to each assignment. Only where that takes a single request."""
    if len(records) > 1 and not service.offers(BUNDLE):
        return {}
    # The count comes with any member's status. The service's own user is not a member.
    calls = {key: {"assignid": record["id"], "userid": service.grader_id} for key, record in records.items()}
    statuses = call_for_each(service, "mod_assign_get_submission_status", calls)
    summaries = {key: one.get("gradingsummary") for key, one in statuses.items() if not isinstance(one, LmsError)}
    return {key: summary["submissionssubmittedcount"] for key, summary in summaries.items() if summary}


class Assignment:
    def __init__(self, service: Service, course_id: str, record: dict[str, Any], may_release: bool) -> None:
        self._service = service
        self._course_id = course_id
        self._record = record
        self._may_release = may_release
        self._title = unescape(record["name"])

    def describe(self) -> Description:
        record = self._record
        blind = bool(record["blindmarking"] and not record["revealidentities"])
        notes = {
            _BLIND: blind,
            _WORKFLOW: record["markingworkflow"],
            _TEAMS: record["teamsubmission"],
            _FILES: enabled(record, "assignsubmission", "file"),
            _GUIDE: self._form and self._form.method == GUIDE,
            _LOWEST: self._form and self._form.lowest,
        }
        applying = [note for note, applies in notes.items() if applies]
        return Description(self._title, self._maximum, [self._item], blind, self._obstacle(), applying)

    def students(self) -> list[Member]:
        return [member for member in self._service.enrolled(self._course_id) if member.lms_id in self._groups]

    def batches(
        self, students: Sequence[str], cursor: str | None, known: Mapping[str, dict[str, Any]]
    ) -> Iterator[Batch]:
        function = "mod_assign_get_submissions"
        found = self._service.call(function, assignmentids=[self._record["id"]])["assignments"]
        if not found:
            raise LmsError(NO_RIGHTS, function=function)
        rows = {(str(row["userid"]), row["groupid"]): row for row in found[0]["submissions"]}
        works = []
        for user_id in students:
            # A group's text is on a row without a user. Its members' own rows are empty.
            owner = ("0", self._groups[user_id]) if self._record["teamsubmission"] else (user_id, 0)
            works.append(self._work(user_id, rows.get(owner), known.get(user_id, {})))
        yield Batch(works, None, len(students))

    def gradebook(self) -> Gradebook:
        if obstacle := self._obstacle():
            raise LmsError(obstacle)
        if not self._may_release:
            raise LmsError(N_("You may not release this assignment's grades in Moodle. A teacher who may can retry."))
        return AssignmentGrades(self._service, self._course_id, self._record, self._maximum, self._form)

    def _work(self, user_id: str, row: dict[str, Any] | None, known: dict[str, Any]) -> Work:
        if row and row["status"] == "submitted":
            response = Response(self._item, _answer(row), fingerprint=_fingerprint(row))
            # Under blind marking the grader's page finds a student by this id too, and shows no name.
            page = f"{self._service.site}/mod/assign/view.php?id={self._record['cmid']}&action=grader&userid={user_id}"
            return Work(user_id, [response], attempt_of(row), address=page)
        # The attempt that was pulled is still in Moodle when a further one has been opened.
        if row and known and row["attemptnumber"] > known["number"]:
            return Work(user_id, hold=_NEW_ATTEMPT)
        return Work(user_id)

    @cached_property
    def _groups(self) -> dict[str, int]:
        """Each participant's submission group. 0 is Moodle's default group."""
        listed = self._service.call(
            "mod_assign_list_participants", assignid=self._record["id"], groupid=0, filter="", onlyids=1
        )
        return {str(participant["id"]): participant.get("groupid", 0) for participant in listed}

    @cached_property
    def _item(self) -> Item:
        prompt = text_of_html(self._record.get("intro", "")) or self._title
        rubric = self._form.rubric if self._form else self._scale
        return Item("text", prompt, rubric.points if rubric else self._maximum, rubric=rubric)

    @property
    def _maximum(self) -> float:
        if self._record["grade"] > 0:
            return float(self._record["grade"])
        return self._scale.points if self._scale else NOMINAL_POINTS

    @cached_property
    def _scale(self) -> Rubric | None:
        # A negative grade is the id of a scale.
        scale_id = -int(self._record["grade"])
        return (
            grading_forms.scale_of(self._service, scale_id) if scale_id > 0 and self._service.offers(SCALES) else None
        )

    @cached_property
    def _method(self) -> str | None:
        """The kind of form that the assignment is set to be graded with."""
        function = "core_course_get_course_module"
        module = self._service.call(function, cmid=self._record["cmid"])["cm"]
        # Without the rights to see it, a rubric is simply left out.
        if "advancedgrading" not in module:
            raise LmsError(NO_RIGHTS, function=function)
        return next((area["method"] for area in module["advancedgrading"] if area["method"]), None)

    @cached_property
    def _form(self) -> Form | None:
        if self._method not in (RUBRIC, GUIDE) or not self._reads_forms:
            return None
        return grading_forms.form_of(self._service, self._record["cmid"], self._method)

    @property
    def _reads_forms(self) -> bool:
        return self._service.offers(DEFINITIONS) and self._service.offers(INSTANCES)

    def _obstacle(self) -> str | None:
        if self._record["grade"] == 0:
            return NOT_IN_POINTS
        if self._record["grade"] < 0 and not self._scale:
            return _NO_SCALES
        if self._method and not self._form:
            return _NO_FORM if self._reads_forms else _NO_FORMS
        return None if enabled(self._record, "assignfeedback", "comments") else _NO_COMMENTS


def _answer(row: dict[str, Any]) -> str:
    """With the names of attached files, so that work handed in as a file is not taken for a blank."""
    attached = [marker("file", file["filename"]) for file in _files(row, "file")]
    return "\n".join([plugin_text(row["plugins"], "onlinetext"), *attached]).strip()


def _fingerprint(row: dict[str, Any]) -> str:
    return fingerprint_of([*_files(row, "onlinetext"), *_files(row, "file")], _html(row))


def _files(row: dict[str, Any], kind: str) -> list[dict[str, Any]]:
    areas = (area for plugin in row["plugins"] if plugin["type"] == kind for area in plugin.get("fileareas", []))
    return [file for area in areas for file in area.get("files", [])]


def _html(row: dict[str, Any]) -> str:
    editors = (plugin for plugin in row["plugins"] if plugin["type"] == "onlinetext")
    return "".join(field["text"] for plugin in editors for field in plugin.get("editorfields", []))
