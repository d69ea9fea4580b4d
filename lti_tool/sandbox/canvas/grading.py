"""What Canvas does with a grade, a rubric and a comment for one of its own assignments."""

from typing import Any

from lti_tool.sandbox.canvas import comments
from lti_tool.sandbox.classroom import Course
from lti_tool.sandbox.coursework import Comment, Coursework
from lti_tool.sandbox.gradebook import number

#: Every course's scheme: the lowest share of each letter.
COURSE_LETTERS = {"A": 0.9, "B": 0.8, "C": 0.7, "D": 0.6, "F": 0.0}


def update(course: Course, one: Coursework, user_id: str, author_id: str, body: dict[str, Any]) -> None:
    """The grade comes first, then the rubric, then the comment (`update` in submissions_api_controller.rb)."""
    if posted := body.get("submission", {}).get("posted_grade"):
        score = _score(one, posted, as_points=bool(body.get("prefer_points_over_scheme")))
        mark(course, one, user_id, score, None)
        for member_id in _sharing(course, one, user_id):
            one.work_of(member_id).complete = bool(score) or posted == "complete"
    if one.criteria and "rubric_assessment" in body:
        _assess(course, one, user_id, body["rubric_assessment"])
    if said := body.get("comment"):
        _add(one, user_id, Comment(author_id, said["text_comment"], said.get("attempt")))


def mark(course: Course, one: Coursework, user_id: str, score: float | None, comment: Comment | None) -> None:
    """A grade spreads to the group, and a comment does not (`grade_student` in app/models/abstract_assignment.rb)."""
    for member_id in _sharing(course, one, user_id):
        work = one.work_of(member_id)
        if member_id == user_id or not work.excused:
            work.excused = False
            work.graded_attempt = sum(attempt.finished for attempt in work.attempts)
            work.complete = bool(score)
            one.grade(member_id).score = score
    if comment:
        _add(one, user_id, comment)


def _add(one: Coursework, user_id: str, comment: Comment) -> None:
    """Every comment is one more (`add_comment` in app/models/submission.rb)."""
    one.work_of(user_id).comments.append(comment)
    one.grade(user_id).comments.append(comments.on_the_page(comment.text))


def _sharing(course: Course, one: Coursework, user_id: str) -> list[str]:
    return course.team(user_id) if one.teams else [user_id]


def _score(one: Coursework, posted: str, *, as_points: bool) -> float | None:
    """A grade that the assignment does not take erases the one before (`grade_to_score` in abstract_assignment.rb)."""
    maximum = one.column.maximum
    score = {"complete": maximum, "incomplete": 0.0}.get(posted, number(posted))
    letters = {} if one.letters is None else one.letters or COURSE_LETTERS
    if posted in letters and (score is None or not as_points):
        above = [lowest for lowest in letters.values() if lowest > letters[posted]]
        return maximum * (min(above) - 0.01 if above else 1)
    return None if one.scale and score not in (0, maximum) else score


def _assess(course: Course, one: Coursework, user_id: str, given: dict[str, dict[str, Any]]) -> None:
    """It replaces every row, for the whole group (`assess` in app/models/rubric_association.rb)."""
    known = [criterion for criterion in one.criteria if criterion["id"] in given]
    assessment = {criterion["id"]: _rated(criterion, given[criterion["id"]]) for criterion in known}
    for member_id in _sharing(course, one, user_id):
        one.work_of(member_id).assessment = assessment
    counted = (criterion["id"] for criterion in known if not criterion.get("ignore_for_scoring"))
    total = sum(assessment[id].get("points", 0) for id in counted)
    # The sum replaces the grade, whatever the assignment is out of (`update_artifact` in rubric_assessment.rb).
    if one.rubric and total != one.grade(user_id).score:
        mark(course, one, user_id, total, None)


def _rated(criterion: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Points that are a rating's own are given that rating, and a row without points has no such field."""
    points = number(given.get("points"))
    fitting = (rating["id"] for rating in criterion["ratings"] if rating["points"] == points)
    row = {"rating_id": given.get("rating_id") or next(fitting, None), "comments": given.get("comments")}
    return row if points is None else row | {"points": points}
