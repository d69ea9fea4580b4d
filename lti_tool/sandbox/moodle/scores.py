"""What Moodle does with a score message."""

import json
from datetime import datetime
from typing import Any

from lti_tool.sandbox.classroom import Course
from lti_tool.sandbox.gradebook import Column, Grade, moment, number


class ScoreError(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def post(course: Course, column: Column, message: dict[str, Any], now: datetime) -> None:
    # To PHP's isset(), null is absent.
    sent = {name: value for name, value in message.items() if value is not None}
    user_id = str(sent.get("userId"))
    timestamp = moment(sent.get("timestamp"))
    given = number(sent.get("scoreGiven"))
    maximum = number(sent.get("scoreMaximum"))
    if (
        timestamp is None
        or not {"userId", "gradingProgress", "activityProgress"} <= sent.keys()
        or ("scoreGiven" in sent and (given is None or maximum is None))
        or ("scoreMaximum" in sent and maximum is None)
        or not course.has_student(user_id)
    ):
        raise ScoreError(400, f"Incorrect score received{json.dumps(message)}")
    timestamp = timestamp.replace(microsecond=0)
    now = now.replace(microsecond=0)
    grade = column.grades.get(user_id, Grade())
    if grade.modified and grade.modified >= timestamp:
        raise ScoreError(409, f"Refusing score with an earlier timestamp for item {column.id} and user {user_id}")
    if user_id in column.locked:
        raise ScoreError(500, "Internal Server Error")

    score = None
    if given is not None and sent["gradingProgress"] == "FullyGraded":
        score = _stored(column, round(given, 5) * (column.maximum / maximum if maximum else 1))
    if grade.overridden:
        grade.raw_score = score
        return
    grade.score = score
    # To PHP's empty(), "0" is no comment either.
    comment = str(sent.get("comment") or "")
    grade.comments = [] if comment in ("", "0") else [comment]
    if column.added_by_tool:
        grade.modified = now if grade.score is None else timestamp
    else:
        grade.modified = now if grade.score is not None or grade.comments else None
    column.grades[user_id] = grade


def override(column: Column, grade: Grade, score: float | None, comment: str | None, now: datetime) -> None:
    if not grade.overridden:
        grade.raw_score = grade.score
        grade.raw_comments = list(grade.comments)
    grade.score = None if score is None else _stored(column, score)
    if comment is not None:
        grade.comments = [comment] if comment else []
    # A column made through AGS is a manual item, where the last writer wins.
    grade.overridden = not column.added_by_tool
    grade.modified = now.replace(microsecond=0)


def resize(course: Course, column: Column, maximum: float, now: datetime) -> None:
    """Grades keep their percentage, except for overridden ones, and unless the new maximum is 1 or less.

    Moodle's sum takes an empty cell for 0, and anyone with a grade elsewhere in the course has such a cell.
    """
    factor = maximum / column.maximum
    column.maximum = maximum
    if factor == 1:
        return
    if maximum <= 1:
        for grade in column.grades.values():
            grade.score = grade.score and _stored(column, grade.score)
        return
    for student in course.students:
        grade = column.grades.setdefault(student.id, Grade())
        if grade.overridden:
            grade.raw_score = _stored(column, (grade.raw_score or 0) * factor)
        elif student.id not in column.locked:
            grade.score = _stored(column, (grade.score or 0) * factor)
            grade.modified = now.replace(microsecond=0)


def _stored(column: Column, score: float) -> float:
    return round(min(max(score, 0.0), column.maximum), 5)
