"""The part of Canvas's REST API that is about courses, assignments and quizzes."""

import csv
from collections.abc import Callable
from io import StringIO
from typing import Any, TypeVar

from flask import Blueprint, Response, g, jsonify, redirect, request
from flask.typing import ResponseReturnValue

from lti_tool.sandbox.canvas import submissions
from lti_tool.sandbox.canvas.errors import not_found, refuse_with_list
from lti_tool.sandbox.canvas.oauth import OAuth
from lti_tool.sandbox.canvas.paging import page
from lti_tool.sandbox.classroom import Course, Person
from lti_tool.sandbox.coursework import Attempt, Comment, Coursework
from lti_tool.sandbox.lineitems import json_reply, posted
from lti_tool.sandbox.site import Site

Row = TypeVar("Row")
COURSE = "/api/v1/courses/<course_id>"
NEW_QUIZ = "/api/quiz/v1/courses/<course_id>/quizzes/<assignment_id>"
_ENROLMENTS = {"teacher": "TeacherEnrollment", "assistant": "TaEnrollment", "student": "StudentEnrollment"}
_CLASSIC = {"essay": "essay_question", "short": "short_answer_question", "choice": "multiple_choice_question"}
_NEW = {"essay": "essay", "short": "rich-fill-blank", "choice": "choice"}


def routes(lms: Site, oauth: OAuth) -> Blueprint:
    blueprint = Blueprint("rest", __name__)
    #: Each report's text, and whether anyone has asked about it yet.
    reports: list[tuple[str, bool]] = []

    def enter(service: str, course_id: str) -> Course:
        lms.faults.strike(service)
        user_id = oauth.user_id()
        course = lms.courses.get(course_id) or not_found()
        g.user = course.people.get(user_id)
        if g.user is None or (request.method == "PUT" and course.concluded):
            refuse_with_list(401, "user not authorized to perform that action")
        return course

    def includes() -> list[str]:
        return [] if "include[]" in lms.withheld else request.args.getlist("include[]")

    @blueprint.get(f"{COURSE}/permissions")
    def permissions(course_id: str) -> Response:
        enter("assignments", course_id)
        return jsonify(manage_grades=g.user.is_staff)

    @blueprint.get(f"{COURSE}/enrollments")
    def enrolments(course_id: str) -> Response:
        people = list(enter("members", course_id).people.values())
        only = request.args.get("user_id")
        types = request.args.getlist("type[]")
        visible = [person for person in people if _sees(person) and only in (None, person.id)]
        wanted = [person for person in visible if not types or _type(person) in types]
        return _paged(wanted, _enrolment)

    @blueprint.get(f"{COURSE}/assignments")
    def assignments(course_id: str) -> Response:
        return _paged(list(enter("assignments", course_id).coursework.values()), submissions.assignment_json)

    @blueprint.get(f"{COURSE}/assignments/<id>")
    def assignment(course_id: str, id: str) -> Response:
        return jsonify(submissions.assignment_json(_find(enter("assignments", course_id), id)))

    @blueprint.get(f"{COURSE}/assignments/<assignment_id>/submissions")
    def all_submissions(course_id: str, assignment_id: str) -> Response:
        course = enter("submissions", course_id)
        one = _find(course, assignment_id)
        visible = [person.id for person in course.students if _sees(person)]
        with lms.state.lock:
            return _paged(visible, lambda user_id: submissions.submission_json(course, one, user_id, includes()))

    @blueprint.route(f"{COURSE}/assignments/<assignment_id>/submissions/<user_id>", methods=["GET", "PUT"])
    def submission(course_id: str, assignment_id: str, user_id: str) -> Response:
        course = enter("results" if request.method == "GET" else "scores", course_id)
        one = _find(course, assignment_id)
        body = posted()
        if not course.has_student(user_id) or not _sees(course.people[user_id]):
            not_found()
        with lms.state.changing():
            if request.method == "PUT":
                if one.moderated or not one.published:
                    refuse_with_list(401, "user not authorized to perform that action")
                said = body.get("comment", {})
                comment = Comment(g.user.id, said["text_comment"], said.get("attempt")) if said else None
                submissions.mark(course, one, user_id, float(body["submission"]["posted_grade"]), comment)
            return jsonify(submissions.submission_json(course, one, user_id, includes()))

    @blueprint.get(f"{COURSE}/quizzes/<quiz_id>/questions")
    def questions(course_id: str, quiz_id: str) -> Response:
        quiz = _find(enter("submissions", course_id), int(quiz_id) - submissions.QUIZ_OFFSET)
        listed = [question for question in quiz.questions if not question.banked]
        if "quiz_submission_id" in request.args:
            user_id = _owner(quiz, request.args["quiz_submission_id"])
            attempt = quiz.work[user_id].attempts[int(request.args["quiz_submission_attempt"]) - 1]
            listed = [response.question for response in attempt.responses]
        return _paged(
            listed,
            lambda question: {
                "id": question.id,
                "question_type": _CLASSIC[question.kind],
                "question_text": question.prompt,
                "points_possible": question.points,
                "answers": [{"text": entry} for entry in question.key],
            },
        )

    @blueprint.put(f"{COURSE}/quizzes/<quiz_id>/submissions/<id>")
    def grade_questions(course_id: str, quiz_id: str, id: str) -> Response:
        course = enter("scores", course_id)
        quiz = _find(course, int(quiz_id) - submissions.QUIZ_OFFSET)
        (change,) = posted()["quiz_submissions"]
        user_id = _owner(quiz, id)
        work = quiz.work[user_id]
        with lms.state.changing():
            attempt = work.attempts[change["attempt"] - 1]
            if not work.versions_drifted:
                _grade_responses(attempt, change["questions"])
            submissions.mark(course, quiz, user_id, attempt.total, None)
        return jsonify(quiz_submissions=[{"id": int(id)}])

    @blueprint.get(f"{NEW_QUIZ}/items")
    def items(course_id: str, assignment_id: str) -> Response:
        quiz = _find(enter("submissions", course_id), assignment_id)
        return _paged(
            [question for question in quiz.questions if not question.banked],
            lambda question: {
                "id": f"9{question.id}",
                "points_possible": question.points,
                "entry": {"item_body": question.prompt, "interaction_type_slug": _NEW[question.kind]},
            },
        )

    @blueprint.post(f"{NEW_QUIZ}/reports")
    def start_report(course_id: str, assignment_id: str) -> Response:
        quiz = _find(enter("submissions", course_id), assignment_id)
        with lms.state.lock:
            reports.append((_student_analysis(quiz), False))
            return jsonify(progress={"url": f"{lms.base_url}/api/v1/progress/{len(reports) - 1}"})

    @blueprint.get("/api/v1/progress/<id>")
    def progress(id: str) -> Response:
        lms.faults.strike("submissions")
        oauth.user_id()
        text, ready = reports[int(id)]
        reports[int(id)] = text, True
        results = {"url": f"{lms.base_url}/files/{id}/download"} if ready else None
        return jsonify(workflow_state="completed" if ready else "running", results=results)

    @blueprint.get("/files/<int:report>/download")
    def download(report: int) -> ResponseReturnValue:
        if "signed" not in request.args:
            return redirect(f"{request.path}?signed=1")
        # A file store refuses a request that has a second means of authentication.
        return ("", 400) if request.authorization else Response(reports[report][0], mimetype="text/csv")

    return blueprint


def _paged(rows: list[Row], describe: Callable[[Row], dict[str, Any]]) -> Response:
    chosen, link = page(rows, request.base_url)
    return json_reply([describe(row) for row in chosen], "application/json", link=link)


def _grade_responses(attempt: Attempt, by_question: dict[str, Any]) -> None:
    for response in attempt.responses:
        given = by_question.get(str(response.question.id), {})
        if given.get("score") is not None:
            response.points = float(given["score"])
        if given.get("comment") is not None:
            response.comment = given["comment"]


def _find(course: Course, coursework_id: object) -> Coursework:
    return course.coursework.get(str(coursework_id)) or not_found()


def _owner(quiz: Coursework, submission_id: str) -> str:
    owners = (user for user, work in quiz.work.items() if work.attempts and str(work.attempts[0].id) == submission_id)
    return next(owners, None) or not_found()


def _sees(person: Person) -> bool:
    return not g.user.limited or bool(person.group == g.user.group)


def _type(person: Person) -> str:
    return "StudentViewEnrollment" if person.test_student else _ENROLMENTS[person.role]


def _enrolment(person: Person) -> dict[str, Any]:
    return {
        "user_id": person.id,
        "type": _type(person),
        "course_section_id": person.group,
        "limit_privileges_to_course_section": person.limited,
        "user": {"id": person.id, "name": person.name},
    }


def _student_analysis(quiz: Coursework) -> str:
    text = StringIO()
    table = csv.writer(text)
    asked = [name for q in quiz.questions for name in ("ItemID", "ItemType", q.prompt, "EarnedPoints", "Status")]
    table.writerow(["Name", "ID", "SISID", "Submitted", "Attempt", *asked, "PointsPossible", "OverallScore"])
    for user_id, work in quiz.work.items():
        for number, attempt in enumerate(work.attempts, 1):
            given = {
                r.question.id: (r.question.id, _NEW[r.question.kind], r.text, r.points, "") for r in attempt.responses
            }
            cells = [cell for question in quiz.questions for cell in given.get(question.id, [""] * 5)]
            if attempt.finished:
                table.writerow(["", user_id, "", "", number, *cells, attempt.worth, attempt.total])
    return text.getvalue()
