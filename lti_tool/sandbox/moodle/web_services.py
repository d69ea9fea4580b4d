"""Moodle's web services: the token, the errors, and the functions about courses and people."""

import re
from collections.abc import Callable
from html import escape
from typing import Any

from flask import Blueprint, Response, jsonify, request

from lti_tool.sandbox.classroom import Course, Person
from lti_tool.sandbox.gradebook import Grade
from lti_tool.sandbox.moodle import bundles
from lti_tool.sandbox.moodle.assignments import Assignments
from lti_tool.sandbox.moodle.calls import Call, ServiceError, find, member
from lti_tool.sandbox.moodle.grading_forms import GradingForms
from lti_tool.sandbox.moodle.plugin import LEFT_OUT, Plugin
from lti_tool.sandbox.moodle.quizzes import Quizzes, weighing
from lti_tool.sandbox.site import Site

_HOLDERS = {
    "mod/assign:grade": ("teacher", "assistant"),
    "mod/quiz:grade": ("teacher", "assistant"),
    "mod/assign:releasegrades": ("teacher",),
    "mod/assign:manageallocations": ("teacher",),
    "moodle/site:accessallgroups": ("teacher",),
    "mod/quiz:attempt": ("student",),
}


def routes(lms: Site) -> Blueprint:
    blueprint = Blueprint("web_services", __name__)
    people = _People(lms)
    assignments = Assignments(lms)
    forms = GradingForms(lms)
    quizzes = Quizzes(lms)
    plugin = Plugin(lms, assignments.save_grade)
    # Each function, with the service whose faults it suffers.
    functions: dict[str, tuple[str, Callable[[Call], Any]]] = {
        "core_webservice_get_site_info": ("assignments", lambda _: {"functions": [{"name": n} for n in offered()]}),
        "core_competency_get_scale_values": ("assignments", forms.scale),
        "core_course_get_course_module": ("assignments", assignments.module),
        "core_enrol_get_enrolled_users": ("members", people.enrolled),
        "core_grading_get_definitions": ("assignments", forms.definitions),
        "core_grading_get_gradingform_instances": ("results", forms.instances),
        "core_group_get_activity_allowed_groups": ("members", people.allowed_groups),
        "core_group_get_activity_groupmode": ("members", people.group_mode),
        "gradereport_user_get_grade_items": ("results", lambda call: _report(lms, assignments, call)),
        "local_groupgrade_get_attempts": ("submissions", plugin.attempts),
        "local_groupgrade_get_members": ("members", plugin.members),
        "local_groupgrade_get_rights": ("members", plugin.rights),
        "local_groupgrade_get_token_expiry": ("token", plugin.token_expiry),
        "local_groupgrade_mark_attempts": ("scores", plugin.mark_attempts),
        "local_groupgrade_save_grade": ("scores", plugin.save_grade),
        "mod_assign_get_assignments": ("assignments", assignments.listing),
        "mod_assign_get_grades": ("results", assignments.grades),
        "mod_assign_get_submission_status": ("results", assignments.status),
        "mod_assign_get_submissions": ("submissions", assignments.submissions),
        "mod_assign_get_user_flags": ("members", assignments.flags),
        "mod_assign_list_participants": ("members", assignments.participants),
        "mod_assign_save_grade": ("scores", assignments.save_grade),
        "mod_quiz_get_attempt_review": ("submissions", quizzes.review),
        "mod_quiz_get_quizzes_by_courses": ("assignments", quizzes.listing),
        "mod_quiz_get_user_attempts": ("submissions", quizzes.attempts),
        "mod_quiz_get_user_quiz_attempts": ("submissions", quizzes.attempts),
    }

    def offered() -> list[str]:
        absent = set(LEFT_OUT) if lms.plugin else {name for name in functions if name.startswith("local_groupgrade")}
        if lms.version < (5, 0):
            absent.add("mod_quiz_get_user_quiz_attempts")
        return [name for name in (*functions, bundles.BUNDLE) if name not in absent and name not in lms.withheld]

    def perform(name: str, call: Call) -> Any:
        if name not in offered():
            raise ServiceError("accessexception")
        service, function = functions[name]
        with lms.state.changing() if service == "scores" else lms.state.lock:
            return function(call)

    @blueprint.post("/webservice/rest/server.php")
    def serve() -> Response:
        try:
            if request.form.get("wstoken") != lms.api_secret:
                raise ServiceError("invalidtoken")
            if request.form.get("wsfunction") not in offered():
                raise ServiceError("accessexception")
            name = request.form["wsfunction"]
            call = Call(request.form.to_dict())
            if name != bundles.BUNDLE:
                lms.faults.strike(functions[name][0])
                return jsonify(perform(name, call))
            calls = bundles.calls_in(call)
            lms.faults.strike(functions[calls[0][0]][0], bundles.users_in(calls))
            return jsonify(bundles.answer(calls, perform))
        except ServiceError as error:
            return jsonify(exception="moodle_exception", errorcode=str(error), message="Something went wrong")

    return blueprint


def _report(lms: Site, assignments: Assignments, call: Call) -> dict[str, Any]:
    """One student's row of the gradebook: the LMS's own activities, then the tool's columns."""
    report = assignments.grade_items(call)
    items = report["usergrades"][0]["gradeitems"]
    for item in items:
        coursework = find(lms, str(item["cmid"]))[1]
        if coursework.kind == "quiz":
            item |= weighing(coursework, call["userid"])
    for column in lms.courses[call["courseid"]].columns.values():
        grade = column.grades.get(call["userid"], Grade())
        feedback = escape("".join(grade.comments)).replace("\n", "<br />")
        items.append({"id": int(column.id), "gradeisoverridden": grade.overridden, "feedback": feedback})
    return report


class _People:
    def __init__(self, lms: Site) -> None:
        self._lms = lms

    def enrolled(self, call: Call) -> list[dict[str, Any]]:
        course: Course | None = self._lms.courses.get(call["courseid"])
        if course is None:
            raise ServiceError("invalidrecord")
        names = {name: value for name, value in call.items() if re.fullmatch(r"options\[\d+\]\[name\]", name)}
        options = {value: call[name.replace("[name]", "[value]")] for name, value in names.items()}

        def wanted(person: Person) -> bool:
            holds = "withcapability" not in options or person.role in _HOLDERS[options["withcapability"]]
            return holds and options.get("groupid", str(person.group)) == str(person.group)

        people = [person for person in course.people.values() if wanted(person)]
        start = int(options.get("limitfrom", 0))
        size = int(options.get("limitnumber", 0)) or len(people)
        page = people[start : start + size]
        return [{"id": person.id, "fullname": person.name, "email": person.email} for person in page]

    def group_mode(self, call: Call) -> dict[str, Any]:
        _, coursework = find(self._lms, call["cmid"])
        return {"groupmode": int(coursework.separate_groups)}

    def allowed_groups(self, call: Call) -> dict[str, Any]:
        course, _ = find(self._lms, call["cmid"])
        person = member(course, call["userid"])
        return {
            "groups": [{"id": person.group}] if person.group else [],
            "canaccessallgroups": person.role == "teacher",
        }
