"""Canvas's AGS and NRPS endpoints, which follow the controllers in app/controllers/lti/ims/."""

from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, request

from lti_tool.sandbox import claims, lineitems
from lti_tool.sandbox.canvas import scores, variables
from lti_tool.sandbox.canvas.errors import not_found, refuse, refuse_with_list
from lti_tool.sandbox.canvas.paging import page
from lti_tool.sandbox.canvas.roles import MEMBERSHIP
from lti_tool.sandbox.classroom import Course, Link, Person
from lti_tool.sandbox.gradebook import Grade, number
from lti_tool.sandbox.lineitems import json_reply
from lti_tool.sandbox.site import Site

ROOT = "/api/lti/courses"


def routes(lms: Site) -> Blueprint:
    blueprint = Blueprint("canvas", __name__, url_prefix=f"{ROOT}/<course_id>")

    @blueprint.before_app_request
    def require_user_agent() -> Response | None:
        """Hosted Canvas does this ahead of its own code (issue 1670 of ucfopen/Materia)."""
        if request.headers.get("User-Agent"):
            return None
        return Response("You have not provided a valid user agent.", 403, mimetype="text/html")

    def enter(service: str, course_id: str, *scopes: str) -> Course:
        lms.faults.strike(service)
        if not lms.security.allows(*scopes):
            refuse(401, "Invalid access token or insufficient permissions")
        course = lms.courses.get(course_id) or not_found()
        # concerns/gradebook_services.rb
        if course.concluded and service != "members":
            refuse(422, "This course has concluded. AGS requests will no longer be accepted for this course.")
        return course

    @blueprint.get("/line_items")
    def list_lineitems(course_id: str) -> Response:
        course = enter("lineitems", course_id, claims.LINEITEM_SCOPE, claims.LINEITEM_READ_SCOPE)
        with lms.state.lock:
            columns, link = page(lineitems.matching(course), course.lineitems_url)
        return json_reply([lineitems.describe(course, column) for column in columns], claims.LINEITEMS_TYPE, link=link)

    @blueprint.post("/line_items")
    def create_lineitem(course_id: str) -> Response:
        course = enter("lineitems", course_id, claims.LINEITEM_SCOPE)
        item = lineitems.posted()
        if item.get("resourceLinkId") and not course.find_link(item["resourceLinkId"]):
            not_found()
        column = lineitems.create(course, item) or refuse_with_list(400, "label or scoreMaximum is missing")
        return json_reply(lineitems.describe(course, column), claims.LINEITEM_TYPE, 201)

    @blueprint.get("/line_items/<column_id>")
    def get_lineitem(course_id: str, column_id: str) -> Response:
        course = enter("lineitems", course_id, claims.LINEITEM_SCOPE, claims.LINEITEM_READ_SCOPE)
        return json_reply(
            lineitems.describe(course, course.columns.get(column_id) or not_found()), claims.LINEITEM_TYPE
        )

    @blueprint.put("/line_items/<column_id>")
    def update_lineitem(course_id: str, column_id: str) -> Response:
        course = enter("lineitems", course_id, claims.LINEITEM_SCOPE)
        column = course.columns.get(column_id) or not_found()
        item = lineitems.posted()
        with lms.state.changing():
            column.label = item.get("label") or column.label
            if (maximum := number(item.get("scoreMaximum"))) is not None:
                scores.resize(column, maximum)
        return json_reply(lineitems.describe(course, column), claims.LINEITEM_TYPE)

    @blueprint.post("/line_items/<column_id>/scores")
    def post_score(course_id: str, column_id: str) -> Response:
        course = enter("scores", course_id, claims.SCORE_SCOPE)
        message = lineitems.posted()
        column = course.columns.get(column_id) or not_found()
        with lms.state.changing():
            scores.post(course, column, message, lms.now())
        url = _result_url(lms.flavour.lineitem_url(course, column), str(message["userId"]))
        return json_reply({"resultUrl": url, scores.EXTENSION: {"content_items": []}}, claims.SCORE_TYPE)

    @blueprint.get("/line_items/<column_id>/results")
    def results(course_id: str, column_id: str) -> Response:
        course = enter("results", course_id, claims.RESULT_SCOPE)
        column = course.columns.get(column_id) or not_found()
        only = request.args.get("user_id")
        url = lms.flavour.lineitem_url(course, column)
        with lms.state.lock:
            grades = column.grades
            if only is not None:
                grades = {only: grades.get(only, Grade())} if course.has_student(only) else {}
            user_ids, link = page([user_id for user_id, grade in grades.items() if grade.modified], f"{url}/results")
            rows = [_result(url, user_id, grades[user_id]) for user_id in user_ids]
        return json_reply(rows, claims.RESULTS_TYPE, link=link)

    @blueprint.get("/names_and_roles")
    def members(course_id: str) -> Response:
        course = enter("members", course_id, claims.MEMBERS_SCOPE)
        role = request.args.get("role")
        about = _link_of(course, request.args.get("rlid"))
        with lms.state.lock:
            wanted = [person for person in course.people.values() if not role or role in MEMBERSHIP[person.role]]
        if about and about.section is not None:
            wanted = [person for person in wanted if person.is_staff or person.group == about.section]
        people, link = page(wanted, course.memberships_url, size=50, largest=50)
        rows = [_member(course, person, about) for person in people]
        body = {"id": request.url, "context": claims.context(course), "members": rows}
        return json_reply(body, claims.MEMBERS_TYPE, link=link)

    return blueprint


def _link_of(course: Course, rlid: str | None) -> Link | None:
    """An assignment's link keeps the list to its own students, and the course's id to nobody's.

    See providers/memberships_provider.rb and providers/course_memberships_provider.rb.
    """
    if not rlid:
        return None
    link = course.find_link("course_navigation" if rlid == course.id else rlid)
    return link or refuse(400, "Requested ResourceLink was not found")


def _member(course: Course, person: Person, link: Link | None) -> dict[str, Any]:
    """Custom values come only with `rlid` (app/serializers/lti/ims/names_and_roles_serializer.rb)."""
    member: dict[str, Any] = {"status": "Active", "user_id": person.id, "roles": MEMBERSHIP[person.role]}
    if link:
        member["message"] = [{claims.LTI + "custom": variables.expanded(link.custom, course, person)}]
    return member | person.identity


def _result_url(lineitem_url: str, user_id: str) -> str:
    return f"{lineitem_url}/results/{quote(user_id)}"


def _result(url: str, user_id: str, grade: Grade) -> dict[str, Any]:
    row = {
        "id": _result_url(url, user_id),
        "scoreOf": url,
        "userId": user_id,
        "resultScore": grade.result.score,
        "resultMaximum": grade.result.maximum,
        "comment": grade.result.comment,
    }
    return {name: value for name, value in row.items() if value is not None}
