"""What Canvas does with a score message (app/controllers/lti/ims/scores_controller.rb)."""

from datetime import datetime, timedelta
from typing import Any

from lti_tool.sandbox.canvas import comments
from lti_tool.sandbox.canvas.errors import refuse, refuse_with_list
from lti_tool.sandbox.classroom import Course
from lti_tool.sandbox.gradebook import Column, Grade, moment, number

EXTENSION = "https://canvas.instructure.com/lti/submission"
PROGRESS = {
    "activityProgress": ("Initialized", "Started", "InProgress", "Submitted", "Completed"),
    "gradingProgress": ("FullyGraded", "Pending", "PendingManual", "Failed", "NotReady"),
}


def post(course: Course, column: Column, message: dict[str, Any], now: datetime) -> None:
    user_id = str(message.get("userId"))
    if not course.has_student(user_id) or course.people[user_id].test_student or not course.published:
        refuse(422, "User not found in course or is not a student")
    for name in ("timestamp", *PROGRESS):
        if not message.get(name):
            refuse_with_list(400, f"{name} is missing")
    grade = column.grades.get(user_id, Grade())
    extension = _object(message, EXTENSION)
    timestamp = _timestamp(message["timestamp"], grade)
    submitted_at = _submitted_at(
        _object(message, "submission").get("submittedAt") or extension.get("submitted_at"), now
    )
    score = _score(message, column)
    for name, values in PROGRESS.items():
        if message[name] not in values:
            refuse(422, f"{name} is not included in the list")
    if (link := course.find_link(column.link_id)) and not link.published:
        refuse(422, "This assignment is still unpublished")
    # Every `GradeError` is a 422, with a reason from app/models/submission.rb.
    if score is not None and course.people[user_id].period_closed:
        refuse(422, "Cannot grade this submission at this time: This assignment is in a closed grading period")

    kind = extension.get("submission_type")
    is_new = extension.get("new_submission") not in (False, "false") and kind != "none"
    if is_new and message["activityProgress"] != "Initialized":
        grade.attempts += 1
        grade.submitted_at = submitted_at or now
        grade.submission_text = _text(extension.get("submission_data")) if kind == "online_text_entry" else None
    yields = extension.get("prioritize_non_tool_grade") and score is not None and grade.score is not None
    if not extension.get("preserve_score") and not yields:
        grade.score = score
        grade.overridden = False
    comment = _text(message.get("comment"))
    if comment and comment.strip():
        grade.comments.append(comments.on_the_page(comment))
    # The result repeats the message, whatever the gradebook made of it.
    grade.result.score = number(message.get("scoreGiven"))
    grade.result.maximum = number(message.get("scoreMaximum"))
    if "comment" in message:
        grade.result.comment = comment
    grade.modified = timestamp
    column.grades[user_id] = grade


def override(column: Column, grade: Grade, score: float | None, comment: str | None, now: datetime) -> None:
    """The teacher's score is copied into the result. Her comment is not, and the result keeps its time.

    See `update_line_item_result` in app/models/submission.rb.
    """
    if score != grade.score:
        maximum = grade.result.maximum or column.maximum
        grade.result.maximum = maximum
        grade.result.score = score * maximum / column.maximum if score and column.maximum else score
        grade.score = score
        grade.overridden = True
        grade.modified = grade.modified or now
    if comment:
        grade.comments.append(comment)


def resize(column: Column, maximum: float) -> None:
    """Grades keep their points. A result repeats the tool's message, but a teacher's score follows the new maximum.

    See app/models/lti/result.rb.
    """
    column.maximum = maximum
    for grade in column.grades.values():
        if grade.overridden and grade.score and grade.result.maximum and maximum:
            grade.result.score = grade.score * grade.result.maximum / maximum


def _object(message: dict[str, Any], name: str) -> dict[str, Any]:
    value = message.get(name)
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str | None:
    return None if value is None else str(value)


def _timestamp(text: Any, grade: Grade) -> datetime:
    timestamp = moment(text) or refuse(400, f"Provided timestamp of {text} not a valid timestamp")
    if grade.modified and grade.modified > timestamp:
        stored = grade.modified.isoformat(timespec="milliseconds")
        refuse(400, f"Provided timestamp of {text} before last updated timestamp of {stored}")
    return timestamp


def _submitted_at(text: Any, now: datetime) -> datetime | None:
    if not text:
        return None
    submitted_at = moment(text) or refuse(400, f"Provided submitted_at timestamp of {text} not a valid timestamp")
    if submitted_at > now + timedelta(minutes=1):
        refuse(400, f"Provided submitted_at timestamp of {text} in the future")
    return submitted_at


def _score(message: dict[str, Any], column: Column) -> float | None:
    """The grade on the column's scale; None clears it."""
    if message.get("scoreGiven") is None or message["gradingProgress"] not in ("FullyGraded", "PendingManual"):
        return None
    if "scoreMaximum" not in message:
        refuse(422, "ScoreMaximum not supplied when ScoreGiven present.")
    given = number(message["scoreGiven"])
    maximum = number(message["scoreMaximum"]) or 0
    if maximum < 0:
        refuse(422, "ScoreMaximum must be greater than or equal to 0")
    if maximum == 0 and column.maximum != 0:
        refuse(422, "cannot be zero if line item's maximum is not zero")
    if given is None or given < 0:
        refuse(422, "ScoreGiven must be greater than or equal to 0")
    return given * (column.maximum / maximum) if maximum else given
