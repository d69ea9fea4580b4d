"""The pages that people see. Who you are is the `as` parameter: there are no cookies and no passwords."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from lti_tool.sandbox.classroom import Course, Link, Person
from lti_tool.sandbox.gradebook import Grade, number
from lti_tool.sandbox.phrases import decimal, phrase
from lti_tool.sandbox.site import Site


def visit(lms: Site, course_id: str) -> tuple[Course, Person]:
    course = lms.courses.get(course_id) or abort(404, "There is no such course.")
    person = course.people.get(request.args.get("as", ""))
    return course, person or abort(403, phrase(course.language, "Choose someone who is enrolled in this course."))


def check_launch(course: Course, person: Person, link_id: str | None) -> Link | None:
    """The link that this person may open; None is deep linking."""
    if link_id is None:
        if person.role not in ("teacher", "designer"):
            abort(403, phrase(course.language, "Only a teacher can add an activity."))
        return None
    link = course.find_link(link_id)
    if not link or not (link.published or person.is_staff):
        abort(404, phrase(course.language, "This activity is not available."))
    return link


def _address(page: str, course: Course, person: Person, **values: Any) -> str:
    values |= {"course_id": course.id, "as": person.id}
    return url_for(f"pages.{page}", **values)


def routes(lms: Site) -> Blueprint:
    blueprint = Blueprint("pages", __name__)
    for function, name in ((_address, "address"), (phrase, "phrase"), (decimal, "decimal")):
        blueprint.add_app_template_global(function, name)

    def render(template: str, **values: Any) -> str:
        with lms.state.lock:
            return render_template(template, lms=lms, **values)

    @blueprint.app_errorhandler(HTTPException)
    def problem(error: HTTPException) -> ResponseReturnValue:
        course = lms.courses.get((request.view_args or {}).get("course_id", ""))
        return render("problem.html", course=course, error=error), error.code or 500

    @blueprint.get("/")
    def home() -> str:
        return render("home.html")

    @blueprint.get("/courses/<course_id>")
    def course(course_id: str) -> str:
        course, person = visit(lms, course_id)
        return render("course.html", course=course, person=person)

    @blueprint.get("/courses/<course_id>/add")
    @blueprint.get("/courses/<course_id>/links/<link_id>")
    def tool(course_id: str, link_id: str | None = None) -> str:
        course, person = visit(lms, course_id)
        return render("tool.html", course=course, person=person, link=check_launch(course, person, link_id))

    @blueprint.get("/courses/<course_id>/launch")
    def launch(course_id: str) -> str:
        course, person = visit(lms, course_id)
        form = lms.login_params(course, person, check_launch(course, person, request.args.get("link")))
        return render("post.html", course=course, action=f"{lms.tool_url}/lti/login", form=form)

    @blueprint.get("/courses/<course_id>/gradebook")
    def gradebook(course_id: str) -> str:
        course, person = visit(lms, course_id)
        with lms.state.lock:
            hidden = {link.column_id for link in course.links if not (link.published or person.is_staff)}
            columns = [column for column in course.gradebook.values() if column.id not in hidden]
            students = course.students if person.is_staff else [person]
            return render("gradebook.html", course=course, person=person, columns=columns, students=students)

    @blueprint.route("/courses/<course_id>/gradebook/<column_id>", methods=["GET", "POST"])
    def edit(course_id: str, column_id: str) -> ResponseReturnValue:
        course, person = visit(lms, course_id)
        if not person.is_staff:
            abort(403, phrase(course.language, "Only a teacher can edit a grade."))
        column = course.gradebook.get(column_id)
        user_id = request.args.get("student", "")
        if not column or not course.has_student(user_id):
            abort(404)
        values = {"course": course, "person": person, "column": column, "student": course.people[user_id]}
        if request.method == "GET":
            return render("edit.html", **values)
        back = redirect(_address("gradebook", course, person, _anchor=f"user-{user_id}"), 303)
        if "lift" in request.form:
            with lms.state.changing():
                column.grades.get(user_id, Grade()).lift_override()
            return back
        typed = request.form.get("score", "").strip()
        score = number(typed.replace(",", "."))
        if typed and (score is None or score < 0):
            return render("edit.html", invalid=True, **values), 400
        course.override(column, user_id, score, request.form.get("comment", "").replace("\r\n", "\n").strip() or None)
        return back

    return blueprint
