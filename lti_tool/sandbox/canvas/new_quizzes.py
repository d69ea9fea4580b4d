"""New Quizzes, whose source is not public.

These routes follow Instructure's API reference, and what two clients say of real replies: longhornadam/canvasexpert
(docs/reference/new-quizzes-student-analysis-csv.md) and sergio0p/canvas-tools
(Essays/canvas_new_quizzes_grading_framework.md).
"""

import csv
from io import StringIO
from typing import Any

from flask import Blueprint, Response, jsonify, redirect, request
from flask.typing import ResponseReturnValue

from lti_tool.sandbox.canvas.gate import Gate, find, paged
from lti_tool.sandbox.canvas.oauth import OAuth
from lti_tool.sandbox.coursework import Coursework, Question

_QUIZ = "/api/quiz/v1/courses/<course_id>/quizzes/<assignment_id>"
_TYPES = {"essay": "essay", "short": "rich-fill-blank", "choice": "choice"}


def routes(gate: Gate, oauth: OAuth) -> Blueprint:
    blueprint = Blueprint("new_quizzes", __name__)
    lms = gate.lms
    #: Each report's text, and whether anyone has asked about it yet.
    reports: list[tuple[str, bool]] = []

    @blueprint.get(f"{_QUIZ}/items")
    def items(course_id: str, assignment_id: str) -> Response:
        quiz = find(gate.enter("submissions", course_id), assignment_id)
        return paged([(at, one) for at, one in enumerate(quiz.questions, 1) if not one.banked], _item_json)

    @blueprint.post(f"{_QUIZ}/reports")
    def start_report(course_id: str, assignment_id: str) -> Response:
        quiz = find(gate.enter("submissions", course_id), assignment_id)
        with lms.state.lock:
            reports.append((_student_analysis(quiz), False))
            return jsonify(progress={"url": f"{lms.base_url}/api/v1/progress/{len(reports) - 1}"})

    @blueprint.get("/api/v1/progress/<id>")
    def progress(id: str) -> Response:
        gate.admit("submissions")
        text, ready = reports[int(id)]
        reports[int(id)] = text, True
        results = {"url": f"{lms.base_url}/files/{id}/download"} if ready else None
        return jsonify(workflow_state="completed" if ready else "running", results=results)

    @blueprint.get("/files/<int:report>/download")
    def download(report: int) -> ResponseReturnValue:
        """The report's address is not signed, so it takes the token. The one that it leads to is."""
        if "signed" not in request.args:
            oauth.grant()
            return redirect(f"{request.path}?signed=1")
        # A file store refuses a request that has a second means of authentication.
        return ("", 400) if request.authorization else Response(reports[report][0], mimetype="text/csv")

    return blueprint


def _item_json(placed: tuple[int, Question]) -> dict[str, Any]:
    """Its id is not the report's, and its entry has none."""
    position, question = placed
    return {
        "id": f"9{question.id}",
        "position": position,
        "points_possible": question.points,
        "entry": {"item_body": question.prompt, "interaction_type_slug": _TYPES[question.kind]},
    }


def _student_analysis(quiz: Coursework) -> str:
    """Five columns for each question, in the quiz's order."""
    text = StringIO()
    table = csv.writer(text)
    asked = [name for q in quiz.questions for name in ("ItemID", "ItemType", q.prompt, "EarnedPoints", "Status")]
    table.writerow(["Name", "ID", "SISID", "Submitted", "Attempt", *asked, "PointsPossible", "OverallScore"])
    for user_id, work in quiz.work.items():
        for number, attempt in enumerate(work.attempts, 1):
            given = {
                r.question.id: (r.question.id, _TYPES[r.question.kind], r.text, r.points, "") for r in attempt.responses
            }
            cells = [cell for question in quiz.questions for cell in given.get(question.id, [""] * 5)]
            if attempt.finished:
                table.writerow(["", user_id, "", "", number, *cells, attempt.worth, attempt.total])
    return text.getvalue()
