"""The part of Canvas's REST API that is about courses, assignments and their submissions."""

from typing import Any

from flask import Blueprint, Response, abort, g, jsonify, request

from lti_tool.sandbox.canvas import grading, submissions
from lti_tool.sandbox.canvas.errors import not_found
from lti_tool.sandbox.canvas.gate import COURSE, Gate, api_id, find, paged, sees, unauthorised
from lti_tool.sandbox.canvas.roles import ENROLMENTS
from lti_tool.sandbox.classroom import Course, Person
from lti_tool.sandbox.lineitems import json_reply, posted

#: The most ids in `student_ids[]`.
_MOST_STUDENTS = 100


def course_routes(gate: Gate) -> Blueprint:
    blueprint = Blueprint("courses", __name__)

    @blueprint.get("/api/v1/courses/<id>")
    def course(id: str) -> Response:
        """The scheme is a list of pairs here (lib/api/v1/course.rb)."""
        gate.enter("assignments", id)
        asked = "grading_scheme" in gate.includes()
        return jsonify({"id": api_id(id)} | ({"grading_scheme": list(grading.COURSE_LETTERS.items())} if asked else {}))

    @blueprint.get(f"{COURSE}/grading_standards/<grading_standard_id>")
    def grading_standard(course_id: str, grading_standard_id: str) -> Response:
        """It is a list of objects here (lib/api/v1/grading_standard.rb)."""
        letters = find(gate.enter("assignments", course_id), grading_standard_id).letters or not_found()
        return jsonify(grading_scheme=[{"name": name, "value": lowest} for name, lowest in letters.items()])

    @blueprint.get(f"{COURSE}/permissions")
    def permissions(course_id: str) -> Response:
        """A concluded course leaves its staff the right to read alone (app/models/course.rb)."""
        course = gate.enter("assignments", course_id)
        return jsonify(manage_grades=g.user.role in ("teacher", "assistant") and not course.concluded)

    @blueprint.get(f"{COURSE}/enrollments")
    def enrolments(course_id: str) -> Response:
        """Concluding a course completes them (enrollments_api_controller.rb, enrollment/query_builder.rb)."""
        course = gate.enter("members", course_id)
        state = "completed" if course.concluded else "active"
        listed = {state, "current_and_concluded"} & set(request.args.getlist("state[]") or ["active"])
        only = request.args.get("user_id")
        types = request.args.getlist("type[]")
        visible = [person for person in course.people.values() if listed and sees(person) and only in (None, person.id)]
        wanted = [person for person in visible if not types or _type(person) in types]
        return paged(wanted, lambda person: _enrolment(person, state))

    @blueprint.get(f"{COURSE}/assignments")
    def assignments(course_id: str) -> Response:
        return paged(list(gate.enter("assignments", course_id).coursework.values()), submissions.assignment_json)

    @blueprint.get(f"{COURSE}/assignments/<id>")
    def assignment(course_id: str, id: str) -> Response:
        return jsonify(submissions.assignment_json(find(gate.enter("assignments", course_id), id)))

    return blueprint


def submission_routes(gate: Gate) -> Blueprint:
    """These follow app/controllers/submissions_api_controller.rb."""
    blueprint = Blueprint("submissions", __name__)
    state = gate.lms.state

    def listing(course: Course, assignment_id: str, user_ids: list[str]) -> Response:
        one = find(course, assignment_id)
        with state.lock:
            return paged(user_ids, lambda user_id: submissions.submission_json(course, one, user_id, gate.includes()))

    @blueprint.get(f"{COURSE}/assignments/<assignment_id>/submissions")
    def of_everyone(course_id: str, assignment_id: str) -> Response:
        course = gate.enter("submissions", course_id)
        return listing(course, assignment_id, [person.id for person in course.students if sees(person)])

    @blueprint.get(f"{COURSE}/students/submissions")
    def of_some(course_id: str) -> Response:
        """One student whom she cannot see has the whole request refused."""
        course = gate.enter("results", course_id)
        user_ids = request.args.getlist("student_ids[]")
        if not all(_is_hers(course, user_id) for user_id in user_ids):
            unauthorised()
        if len(user_ids) > _MOST_STUDENTS:
            abort(json_reply({"error": "too many students"}, "application/json", 400))
        return listing(course, request.args["assignment_ids[]"], user_ids)

    @blueprint.route(f"{COURSE}/assignments/<assignment_id>/submissions/<user_id>", methods=["GET", "PUT"])
    def of_one(course_id: str, assignment_id: str, user_id: str) -> Response:
        course = gate.enter("results" if request.method == "GET" else "scores", course_id)
        one = find(course, assignment_id)
        if not _is_hers(course, user_id):
            not_found()
        with state.changing():
            if request.method == "PUT":
                if one.moderated or not one.published or course.people[user_id].period_closed:
                    unauthorised()
                grading.update(course, one, user_id, g.user.id, posted())
            return jsonify(submissions.submission_json(course, one, user_id, gate.includes()))

    return blueprint


def _is_hers(course: Course, user_id: str) -> bool:
    return course.has_student(user_id) and sees(course.people[user_id])


def _type(person: Person) -> str:
    return "StudentViewEnrollment" if person.test_student else ENROLMENTS[person.role]


def _enrolment(person: Person, state: str) -> dict[str, Any]:
    return {
        "user_id": api_id(person.id),
        "type": _type(person),
        "enrollment_state": state,
        "course_section_id": person.group,
        "limit_privileges_to_course_section": person.limited,
        "user": {"id": api_id(person.id), "name": person.name},
    }
