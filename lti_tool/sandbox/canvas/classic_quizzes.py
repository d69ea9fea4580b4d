"""Classic Quizzes in Canvas's REST API."""

from copy import deepcopy
from typing import Any, NamedTuple

from flask import Blueprint, Response, g, jsonify, request

from lti_tool.sandbox import coursework
from lti_tool.sandbox.canvas import grading
from lti_tool.sandbox.canvas.errors import not_found, refuse
from lti_tool.sandbox.canvas.gate import COURSE, Gate, find, paged, unauthorised
from lti_tool.sandbox.coursework import Attempt, Coursework, Question, Work
from lti_tool.sandbox.lineitems import posted

#: A quiz's id is not its assignment's.
QUIZ_OFFSET = 5000
_TYPES = {"essay": "essay_question", "short": "short_answer_question", "choice": "multiple_choice_question"}


class _Version(NamedTuple):
    attempt_number: int
    attempt: Attempt
    responses: list[coursework.Response]


def routes(gate: Gate) -> Blueprint:
    blueprint = Blueprint("classic_quizzes", __name__)

    @blueprint.get(f"{COURSE}/quizzes/<quiz_id>/questions")
    def questions(course_id: str, quiz_id: str) -> Response:
        """The quiz's own list is for its editors, and lacks drawn questions (quiz_questions_controller.rb)."""
        quiz = find(gate.enter("submissions", course_id), int(quiz_id) - QUIZ_OFFSET)
        if "quiz_submission_id" in request.args:
            user_id = _owner(quiz, request.args["quiz_submission_id"])
            attempt = quiz.work[user_id].attempts[int(request.args["quiz_submission_attempt"]) - 1]
            return paged([response.question for response in attempt.responses], _question_json)
        if g.user.grades_only:
            unauthorised()
        return paged([question for question in quiz.questions if not question.banked], _question_json)

    @blueprint.put(f"{COURSE}/quizzes/<quiz_id>/submissions/<id>")
    def grade_questions(course_id: str, quiz_id: str, id: str) -> Response:
        course = gate.enter("scores", course_id)
        quiz = find(course, int(quiz_id) - QUIZ_OFFSET)
        (change,) = posted()["quiz_submissions"]
        user_id = _owner(quiz, id)
        work = quiz.work[user_id]
        with gate.lms.state.changing():
            attempt = _update_scores(work, change)
            grading.mark(course, quiz, user_id, attempt.total + attempt.fudge, None)
        return jsonify(quiz_submissions=[{"id": int(id)}])

    return blueprint


def regrade(work: Work) -> None:
    """A regrade saves the last attempt as one more version (app/models/quizzes/quiz_regrader/submission.rb)."""
    attempt = work.attempts[-1]
    attempt.superseded.append(deepcopy(attempt.responses))


def history(work: Work) -> list[dict[str, Any]]:
    """Every version, newest first. Only `preview_url` has its number (lib/api/v1/submission.rb)."""
    entries = [
        {
            "id": work.attempts[0].id,
            "attempt": version.attempt_number,
            "score": sum(response.points or 0 for response in version.responses) + version.attempt.fudge,
            "preview_url": f"{request.host_url}submission?preview=1&version={number}",
            "submission_data": _answers(version),
        }
        for number, version in enumerate(_versions(work), 1)
    ]
    return entries[::-1]


def _versions(work: Work) -> list[_Version]:
    return [
        _Version(number, attempt, responses)
        for number, attempt in enumerate(work.attempts, 1)
        for responses in (*attempt.superseded, attempt.responses)
    ]


def _update_scores(work: Work, change: dict[str, Any]) -> Attempt:
    """`attempt` is taken for a version's number (quiz_submission_service.rb), and that version replaces the live one.

    Points that were added to the total stay on top of the new sum (`update_scores` in quiz_submission.rb).
    """
    version = dict(enumerate(_versions(work), 1)).get(change["attempt"]) or refuse(400, "invalid attempt")
    attempt = version.attempt
    if work.versions_drifted:
        return attempt
    for response in version.responses:
        given = change["questions"].get(str(response.question.id), {})
        if given.get("score") is not None:
            response.points = float(given["score"])
        if given.get("comment") is not None:
            response.comment = given["comment"]
    attempt.responses = deepcopy(version.responses)
    attempt.fudge = change.get("fudge_points", attempt.fudge)
    return attempt


def _question_json(question: Question) -> dict[str, Any]:
    """Someone who may not edit the quiz gets neither points nor accepted answers (lib/api/v1/quiz_question.rb)."""
    censored = {"id": question.id, "question_type": _TYPES[question.kind], "question_text": question.prompt}
    if g.user.grades_only:
        return censored
    return censored | {"points_possible": question.points, "answers": [{"text": entry} for entry in question.key]}


def _owner(quiz: Coursework, submission_id: str) -> str:
    owners = (user for user, work in quiz.work.items() if work.attempts and str(work.attempts[0].id) == submission_id)
    return next(owners, None) or not_found()


def _verdict(response: coursework.Response) -> bool | str:
    """Canvas's own verdict outlasts a teacher's points (`update_scores` in quiz_submission.rb)."""
    if response.right is not None:
        return response.right
    return "undefined" if response.points is None else "defined"


def _answers(version: _Version) -> Any:
    """An attempt in progress has a mapping in place of the list (`graded?` in quiz_submission.rb)."""
    if not version.attempt.finished:
        return {f"question_{response.question.id}": response.text for response in version.responses}
    return [
        {
            "question_id": response.question.id,
            "text": response.text,
            "points": response.points or 0,
            "correct": _verdict(response),
        }
        | ({"more_comments": response.comment} if response.comment else {})
        for response in version.responses
    ]
