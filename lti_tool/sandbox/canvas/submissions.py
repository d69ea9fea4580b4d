"""How Canvas describes assignments (lib/api/v1/assignment.rb) and submissions (lib/api/v1/submission.rb)."""

from collections.abc import Callable
from typing import Any

from lti_tool.sandbox.canvas import classic_quizzes, comments
from lti_tool.sandbox.canvas.gate import api_id
from lti_tool.sandbox.classroom import Course
from lti_tool.sandbox.coursework import Coursework

_TYPES = {"assignment": "online_text_entry", "quiz": "online_quiz", "new-quiz": "external_tool"}


def assignment_json(one: Coursework) -> dict[str, Any]:
    record = {
        "id": one.id,
        "name": one.title,
        "description": one.questions[0].prompt if one.kind == "assignment" else None,
        "published": one.published,
        "points_possible": one.column.maximum,
        "grading_type": _grading_type(one),
        "grading_standard_id": one.id if one.letters else None,
        "submission_types": [_TYPES[one.kind]],
        "group_category_id": 1 if one.teams else None,
        "grade_group_students_individually": False,
        "anonymous_grading": one.blind,
        "anonymize_students": one.blind,
        "moderated_grading": one.moderated,
        "is_quiz_lti_assignment": one.kind == "new-quiz",
    }
    if one.kind == "quiz":
        record["quiz_id"] = one.id + classic_quizzes.QUIZ_OFFSET
    if one.criteria or one.rubric:
        record |= {"rubric": one.criteria, "use_rubric_for_grading": one.rubric}
    return record


def submission_json(course: Course, one: Coursework, user_id: str, includes: list[str]) -> dict[str, Any]:
    """Those who handed nothing in have one too. `score` is what the late policy leaves of `entered_score`."""
    work = one.work_of(user_id)
    score = one.grade(user_id).score
    finished = [attempt for attempt in work.attempts if attempt.finished]
    row: dict[str, Any] = {
        "user_id": api_id(user_id),
        "attempt": len(finished) or None,
        "submitted_at": "2020-01-01T00:00:00Z" if finished else None,
        "submission_type": _TYPES[one.kind] if finished else None,
        "body": finished[-1].responses[0].text if finished and one.kind == "assignment" else None,
        "excused": work.excused,
        "entered_score": score,
        "entered_grade": None if score is None else _grade(one, score, complete=work.complete),
        "score": score and max(score - one.late_penalty, 0),
        "posted_at": None if one.unposted or score is None else "2020-01-02T00:00:00Z",
        "grade_matches_current_submission": score is None or work.graded_attempt == len(finished),
    }
    extras: dict[str, Callable[[], Any]] = {
        "group": lambda: {"id": course.people[user_id].group if one.teams else None},
        "submission_comments": lambda: [
            {"author_id": comment.author_id, "comment": comments.in_the_api(comment.text), "attempt": comment.attempt}
            for comment in work.comments
        ],
        "submission_history": lambda: classic_quizzes.history(work),
    }
    # A rubric that nobody has filled in is left out altogether.
    if work.assessment:
        extras["rubric_assessment"] = lambda: work.assessment
    return row | {name: extras[name]() for name in includes if name in extras}


def _grading_type(one: Coursework) -> str:
    if one.scale:
        return "pass_fail"
    return "points" if one.letters is None else "letter_grade"


def _grade(one: Coursework, score: float, *, complete: bool) -> str:
    """Without points, this alone tells complete from incomplete (`score_to_grade` in abstract_assignment.rb)."""
    if one.scale:
        return "complete" if complete else "incomplete"
    return f"{score:g}"
