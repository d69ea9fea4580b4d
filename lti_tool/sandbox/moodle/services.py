"""Moodle's AGS and NRPS endpoints."""

from typing import Any, NoReturn
from urllib.parse import urlencode

from flask import Blueprint, Response, abort, request

from lti_tool.sandbox import claims, lineitems
from lti_tool.sandbox.classroom import Course, Person
from lti_tool.sandbox.gradebook import Column, Grade, number
from lti_tool.sandbox.lineitems import json_reply
from lti_tool.sandbox.moodle import scores
from lti_tool.sandbox.site import Site

ROOT = "/mod/lti/services.php"


def crash() -> Response:
    """Moodle's page for an uncaught exception has the status 404."""
    return Response("<!DOCTYPE html><html><title>Error</title><p>Exception</p></html>", 404, mimetype="text/html")


def _refuse(status: int, reason: str) -> NoReturn:
    reason = " ".join(reason.encode("ascii", "replace").decode().split())
    details = {"method": request.method, "url": request.full_path, "accept": request.headers.get("Accept", "")}
    body = {"status": status, "reason": reason, "request": details}
    abort(json_reply(body, "application/json", f"{status} {reason}"))


def routes(lms: Site) -> Blueprint:
    blueprint = Blueprint("moodle", __name__, url_prefix=ROOT)

    def enter(service: str, course_id: str, media_type: str, *scopes: str) -> Course:
        lms.faults.strike(service)
        sent = request.headers.get("Accept", "") if request.method == "GET" else request.mimetype
        # Moodle picks the handler by media type, before it looks at the token.
        if sent != media_type and not (request.method == "GET" and (not sent or "*/*" in sent)):
            _refuse(400, f"No handler found for {request.path.removeprefix(ROOT)} {sent}")
        if not lms.security.allows(*scopes):
            _refuse(401, "Unauthorized")
        # Only the line item services check the type a second time, and that check knows no wildcard.
        if service == "lineitems" and sent not in ("", media_type):
            _refuse(400, "No context or unsupported content type")
        return lms.courses.get(course_id) or _refuse(404, f"Not Found: Course {course_id} doesn't exist")

    def column_of(course: Course, column_id: str) -> Column:
        return course.columns.get(column_id) or _refuse(404, f"Not Found: Grade item {column_id} doesn't exist")

    @blueprint.get("/<course_id>/lineitems")
    def list_lineitems(course_id: str) -> Response:
        course = enter("lineitems", course_id, claims.LINEITEMS_TYPE, claims.LINEITEM_SCOPE, claims.LINEITEM_READ_SCOPE)
        with lms.state.lock:
            items = [_lineitem(course, column) for column in lineitems.matching(course)]
        page, following = _page(items)
        link = None
        if following:
            url = f"{course.lineitems_url.partition('?')[0]}?{following}".replace("&", "&amp;")
            link = f"<{url}>; rel=“next”".encode().decode("latin-1")
        return json_reply(page, claims.LINEITEMS_TYPE, link=link)

    @blueprint.post("/<course_id>/lineitems")
    def create_lineitem(course_id: str) -> Response:
        course = enter("lineitems", course_id, claims.LINEITEM_TYPE, claims.LINEITEM_SCOPE)
        item = lineitems.posted()
        if item.get("resourceLinkId") and not course.find_link(item["resourceLinkId"]):
            _refuse(403, "Forbidden")
        column = lineitems.create(course, item) or _refuse(400, "No label or Score Maximum")
        return json_reply(_lineitem(course, column), claims.LINEITEM_TYPE, 201)

    @blueprint.get("/<course_id>/lineitems/<column_id>/lineitem")
    def get_lineitem(course_id: str, column_id: str) -> Response:
        course = enter("lineitems", course_id, claims.LINEITEM_TYPE, claims.LINEITEM_SCOPE, claims.LINEITEM_READ_SCOPE)
        return json_reply(_lineitem(course, column_of(course, column_id)), claims.LINEITEM_TYPE)

    @blueprint.put("/<course_id>/lineitems/<column_id>/lineitem")
    def update_lineitem(course_id: str, column_id: str) -> Response:
        course = enter("lineitems", course_id, claims.LINEITEM_TYPE, claims.LINEITEM_SCOPE)
        column = column_of(course, column_id)
        item = lineitems.posted()
        maximum = number(item.get("scoreMaximum"))
        if maximum is None or "label" not in item:
            _refuse(400, "Bad Request")
        with lms.state.changing():
            column.label = item["label"]
            # What the request leaves out is erased.
            column.resource_id = item.get("resourceId") or None
            column.tag = item.get("tag") or None
            scores.resize(course, column, maximum, lms.now())
        return json_reply(item, claims.LINEITEM_TYPE)

    @blueprint.delete("/<course_id>/lineitems/<column_id>/lineitem")
    def delete_lineitem(course_id: str, column_id: str) -> Response:
        course = enter("lineitems", course_id, "", claims.LINEITEM_SCOPE)
        with lms.state.changing():
            del course.columns[column_of(course, column_id).id]
        return Response(status=204)

    @blueprint.post("/<course_id>/lineitems/<column_id>/lineitem")
    def misplaced_score(course_id: str, column_id: str) -> Response:
        """Where a score ends up when `/scores` is put after the query string."""
        _refuse(400, f"No handler found for {request.path.removeprefix(ROOT)} {request.mimetype}")

    @blueprint.post("/<course_id>/lineitems/<column_id>/lineitem/scores")
    def post_score(course_id: str, column_id: str) -> Response:
        course = enter("scores", course_id, claims.SCORE_TYPE, claims.SCORE_SCOPE)
        message = lineitems.posted()
        try:
            with lms.state.changing():
                scores.post(course, column_of(course, column_id), message, lms.now())
        except scores.ScoreError as error:
            return json_reply([], claims.SCORE_TYPE, f"{error.status} {error}")
        return Response(content_type=f"{claims.SCORE_TYPE}; charset=utf-8")

    @blueprint.get("/<course_id>/lineitems/<column_id>/lineitem/results")
    def results(course_id: str, column_id: str) -> Response:
        course = enter("results", course_id, claims.RESULTS_TYPE, claims.RESULT_SCOPE)
        column = column_of(course, column_id)
        only = request.args.get("user_id")
        url = lms.flavour.lineitem_url(course, column)
        with lms.state.lock:
            grades = {only: column.grades.get(only, Grade())} if only else column.grades
            rows = [_result(url, column, user_id, grade) for user_id, grade in grades.items() if grade.modified]
        if rows and request.args.get("limit", 0, int) > 0:
            return crash()
        return json_reply(rows, claims.RESULTS_TYPE)

    @blueprint.get("/CourseSection/<course_id>/bindings/1/memberships")
    def members(course_id: str) -> Response:
        course = enter("members", course_id, claims.MEMBERS_TYPE, claims.MEMBERS_SCOPE)
        role = request.args.get("role", "").rpartition("#")[2]
        with lms.state.lock:
            everyone = [_member(person) for person in course.people.values()]
        page, following = _page([member for member in everyone if not role or role in member["roles"]])
        body = {"id": course.memberships_url, "context": claims.context(course), "members": page}
        link = f'<{course.memberships_url}?{following}>; rel="next"' if following else None
        return json_reply(body, claims.MEMBERS_TYPE, link=link)

    return blueprint


def _page(rows: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], str | None]:
    """The rows asked for, and the next page's query string. Without `limit` there is one page."""
    limit = request.args.get("limit", 0, int)
    start = request.args.get("from", 0, int)
    if limit <= 0:
        return rows, None
    end = start + limit
    following = urlencode({**request.args.to_dict(), "from": end}) if end < len(rows) else None
    return rows[start:end], following


def _lineitem(course: Course, column: Column) -> dict[str, Any]:
    legacy = {"ltiLinkId": column.link_id} if column.link_id else {}
    return {"resourceId": "", "tag": ""} | lineitems.describe(course, column) | legacy


def _result(url: str, column: Column, user_id: str, grade: Grade) -> dict[str, Any]:
    row: dict[str, Any] = {
        "id": f"{url.replace('?', '/results?')}&{urlencode({'user_id': user_id})}",
        "userId": user_id,
    }
    # Without a grade, even the feedback is left out.
    if grade.score is not None and grade.modified:
        row |= {"resultScore": grade.score, "resultMaximum": column.maximum, "scoreOf": url}
        row["timestamp"] = grade.modified.isoformat()
        if grade.comments:
            row["comment"] = grade.comments[0]
    return row


def _member(person: Person) -> dict[str, Any]:
    return {
        "status": "Active",
        # A non-editing teacher is an Instructor at launch, but not here.
        "roles": ["Instructor" if person.role == "teacher" else "Learner"],
        "user_id": person.id,
        "lis_person_sourcedid": "",
        **person.identity,
        "ext_user_username": person.id,
    }
