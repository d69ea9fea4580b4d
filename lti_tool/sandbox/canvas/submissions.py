"""How Canvas describes and grades assignments and submissions."""

from collections.abc import Callable
from typing import Any

from lti_tool.sandbox.classroom import Course
from lti_tool.sandbox.coursework import Attempt, Comment, Coursework, Response

_TYPES = {"assignment": "online_text_entry", "quiz": "online_quiz", "new-quiz": "external_tool"}
#: A Classic Quiz's id is not its assignment's.
QUIZ_OFFSET = 5000


def assignment_json(one: Coursework) -> dict[str, Any]:
    return {
        "id": one.id,
        "name": one.title,
        "description": one.questions[0].prompt if one.kind == "assignment" else None,
        "published": one.published,
        "points_possible": one.column.maximum,
        "grading_type": "pass_fail" if one.scale else "points",
        "submission_types": [_TYPES[one.kind]],
        "group_category_id": 1 if one.teams else None,
        "grade_group_students_individually": False,
        "anonymous_grading": one.blind,
        "anonymize_students": one.blind,
        "moderated_grading": one.moderated,
        "use_rubric_for_grading": one.rubric,
        "is_quiz_lti_assignment": one.kind == "new-quiz",
    } | ({"quiz_id": one.id + QUIZ_OFFSET} if one.kind == "quiz" else {})


def submission_json(course: Course, one: Coursework, user_id: str, includes: list[str]) -> dict[str, Any]:
    work = one.work_of(user_id)
    score = one.grade(user_id).score
    finished = [attempt for attempt in work.attempts if attempt.finished]
    row: dict[str, Any] = {
        "user_id": user_id,
        "attempt": len(finished) or None,
        "submitted_at": "2020-01-01T00:00:00Z" if finished else None,
        "submission_type": _TYPES[one.kind] if finished else None,
        "body": finished[-1].responses[0].text if finished and one.kind == "assignment" else None,
        "excused": work.excused,
        "entered_score": score,
        "score": score and max(score - one.late_penalty, 0),
        "grade_matches_current_submission": score is None or work.graded_attempt == len(finished),
    }
    extras: dict[str, Callable[[], Any]] = {
        "group": lambda: {"id": course.people[user_id].group if one.teams else None},
        "submission_comments": lambda: [
            {"author_id": comment.author_id, "comment": comment.text, "attempt": comment.attempt}
            for comment in work.comments
        ],
        "submission_history": lambda: [
            {"id": work.attempts[0].id, "attempt": number, "submission_data": _answers(attempt)}
            for number, attempt in enumerate(work.attempts, 1)
        ],
    }
    return row | {name: extras[name]() for name in includes if name in extras}


def mark(course: Course, one: Coursework, user_id: str, score: float | None, comment: Comment | None) -> None:
    """A grade spreads to the group, a comment does not, and every comment is one more."""
    for member_id in course.team(user_id) if one.teams else [user_id]:
        work = one.work_of(member_id)
        if member_id == user_id or not work.excused:
            work.excused = False
            work.graded_attempt = sum(attempt.finished for attempt in work.attempts)
            one.grade(member_id).score = score
    if comment:
        one.work_of(user_id).comments.append(comment)
        one.grade(user_id).comments.append(comment.text)


def _verdict(response: Response) -> bool | str:
    if response.right is not None:
        return response.right
    return "undefined" if response.points is None else "defined"


def _answers(attempt: Attempt) -> Any:
    if not attempt.finished:
        return {f"question_{response.question.id}": response.text for response in attempt.responses}
    return [
        {
            "question_id": response.question.id,
            "text": response.text,
            "points": response.points or 0,
            "correct": _verdict(response),
        }
        | ({"more_comments": response.comment} if response.comment else {})
        for response in attempt.responses
    ]
