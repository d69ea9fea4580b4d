"""Moodle's `mod_assign` functions."""

from html import escape, unescape
from typing import Any

from lti_tool.sandbox.classroom import Course
from lti_tool.sandbox.coursework import Attempt, Coursework, Filled
from lti_tool.sandbox.moodle.calls import Call, ServiceError, find
from lti_tool.sandbox.moodle.grading_forms import filled_in, grade_for
from lti_tool.sandbox.site import Site

_COMMENT = "plugindata[assignfeedbackcomments_editor][text]"
#: Moodle's values for a grade that has not been given, and for the latest attempt.
_NO_GRADE = -1
_LATEST = -1


class Assignments:
    def __init__(self, lms: Site) -> None:
        self._lms = lms

    def listing(self, call: Call) -> dict[str, Any]:
        # The service user is enrolled nowhere.
        course = self._lms.courses.get(call["courseids[0]"]) if call.get("includenotenrolledcourses") == "1" else None
        if course is None:
            return {"courses": [], "warnings": [{"warningcode": "2"}]}
        records = [_record(one) for one in course.coursework.values() if one.kind == "assignment"]
        return {"courses": [{"id": course.id, "assignments": records}]}

    def module(self, call: Call) -> dict[str, Any]:
        _, assignment = find(self._lms, call["cmid"])
        method = {"area": "submissions", "method": assignment.form and assignment.form.method}
        return {"cm": {"grade": _record(assignment)["grade"], "advancedgrading": [method]}}

    def participants(self, call: Call) -> list[dict[str, Any]]:
        course, assignment = find(self._lms, call["assignid"])
        return [{"id": p.id} | ({"groupid": p.group} if assignment.teams and p.group else {}) for p in course.students]

    def flags(self, call: Call) -> dict[str, Any]:
        _, assignment = find(self._lms, call["assignmentids[0]"])
        rows = [{"userid": user, "allocatedmarker": work.marker_id or 0} for user, work in assignment.work.items()]
        if self._lms.version >= (5, 2):
            # Allocations moved to the table `assign_allocated_marker`, which no service reads.
            rows = [{"userid": row["userid"]} for row in rows]
        return {"assignments": [{"userflags": rows}] if rows else []}

    def submissions(self, call: Call) -> dict[str, Any]:
        course, assignment = find(self._lms, call["assignmentids[0]"])
        rows = {}
        for user_id, work in assignment.work.items():
            if work.attempts:
                row = _submission(work.attempts, user_id)
                if assignment.teams and user_id in course.people:
                    group = course.people[user_id].group
                    rows[f"group {group}"] = row | {"userid": 0, "groupid": group}
                    row = row | {"plugins": [_plugin("onlinetext", "")]}
                rows[user_id] = row
        wanted = [row for row in rows.values() if call.get("status", "") in ("", row["status"])]
        return {"assignments": [{"assignmentid": assignment.id, "submissions": wanted}]}

    def grades(self, call: Call) -> dict[str, Any]:
        _, assignment = find(self._lms, call["assignmentids[0]"])
        latest = ((user_id, work.attempts[-1]) for user_id, work in assignment.work.items() if work.attempts)
        since = int(call.get("since", 0))
        rows = [_grade(one) | {"userid": user} for user, one in latest if one.graded_at and one.graded_at >= since]
        return {"assignments": [{"grades": rows}] if rows else []}

    def status(self, call: Call) -> dict[str, Any]:
        course, assignment = find(self._lms, call["assignid"])
        if "userid" not in call:
            # That stands for the service's user, whom `assign::can_view_submission` refuses as not enrolled.
            raise ServiceError("nopermission")
        if call["userid"] in course.people and not course.has_student(call["userid"]):
            submitted = [work for work in assignment.work.values() if work.attempts and work.attempts[-1].finished]
            return {"gradingsummary": {"submissionssubmittedcount": len(submitted)}}
        if not course.has_student(call["userid"]):
            return {}
        work = assignment.work_of(call["userid"])
        cell = assignment.grade(call["userid"])
        status: dict[str, Any] = {"lastattempt": {"gradingstatus": work.state if assignment.workflow else "notgraded"}}
        if not work.attempts:
            return status
        latest = work.attempts[-1]
        name = "teamsubmission" if assignment.teams else "submission"
        status["lastattempt"][name] = _submission(work.attempts, call["userid"])
        status["previousattempts"] = [
            {"attemptnumber": number}
            | ({"grade": _grade(old), "feedbackplugins": _feedback(old)} if old.graded_at else {})
            for number, old in enumerate(work.attempts[:-1])
        ]
        if cell.score is not None or (latest.feedback and (not assignment.workflow or work.state == "released")):
            status["feedback"] = {"gradefordisplay": None if cell.score is None else f"{cell.score:.2f}"}
            if latest.graded_at:
                status["feedback"] |= {"grade": _grade(latest), "plugins": _feedback(latest)}
        return status

    def grade_items(self, call: Call) -> dict[str, Any]:
        if any("&" in column.label for column in self._lms.courses[call["courseid"]].gradebook.values()):
            raise ServiceError("invalidresponse")
        items = [
            {"cmid": one.id, "gradeisoverridden": one.grade(call["userid"]).overridden, "gradeislocked": False}
            for one in self._lms.courses[call["courseid"]].coursework.values()
        ]
        return {"usergrades": [{"gradeitems": items}]}

    def save_grade(self, call: Call) -> None:
        """The reply is null whatever was stored."""
        course, assignment = find(self._lms, call["assignmentid"])
        if _COMMENT not in call:
            raise ServiceError("dmlwriteexception")
        users = course.team(call["userid"]) if assignment.teams and call["applytoall"] == "1" else [call["userid"]]
        for user_id in users:
            assignment.work_of(user_id).state = call["workflowstate"]
            number = int(call["attemptnumber"])
            store(course, assignment, user_id, float(call["grade"]), call[_COMMENT], number, filled_in(call))


def mark(course: Course, assignment: Coursework, user_id: str, score: float | None, comment: str) -> None:
    store(course, assignment, user_id, _NO_GRADE if score is None else score, escape(comment))


def store(
    course: Course,
    assignment: Coursework,
    user_id: str,
    score: float,
    feedback: str,
    number: int = _LATEST,
    filled: dict[int, Filled] | None = None,
) -> None:
    work = assignment.work_of(user_id)
    cell = assignment.grade(user_id)
    attempt = work.attempts[number]
    form = assignment.form
    least, most = (1, len(assignment.steps)) if assignment.scale else (0, assignment.column.maximum)
    if cell.overridden:
        pass
    elif form and form.ready:
        attempt.filled = filled or {}
        attempt.score = grade_for(assignment, form, attempt.filled)
    elif score == _NO_GRADE or least <= score <= most:
        attempt.score = None if score == _NO_GRADE else score
    attempt.feedback = feedback if assignment.comments else ""
    attempt.graded_at = int(course.lms.now().timestamp())
    if attempt is work.attempts[-1] and not cell.overridden:
        shown = not assignment.blind and (not assignment.workflow or work.state == "released")
        cell.score = attempt.score if shown else None
        cell.comments = [unescape(attempt.feedback.replace("<br>", "\n"))] if shown and attempt.feedback else []


def _record(assignment: Coursework) -> dict[str, Any]:
    plugins = {("assignsubmission", "onlinetext"): True, ("assignfeedback", "comments"): assignment.comments}
    return {
        "id": assignment.id,
        "cmid": assignment.id,
        "name": escape(assignment.title),
        "intro": assignment.questions[0].prompt,
        "grade": -assignment.id if assignment.scale else assignment.column.maximum,
        "teamsubmission": int(assignment.teams),
        "blindmarking": int(assignment.blind),
        "revealidentities": 0,
        "markingworkflow": int(assignment.workflow),
        "markingallocation": int(assignment.allocation),
        "configs": [
            {"subtype": subtype, "plugin": plugin, "name": "enabled", "value": "1"}
            for (subtype, plugin), on in plugins.items()
            if on
        ],
    }


def _submission(attempts: list[Attempt], user_id: str) -> dict[str, Any]:
    """Only the latest attempt is given."""
    latest = attempts[-1]
    return {
        "userid": user_id,
        "groupid": 0,
        "attemptnumber": len(attempts) - 1,
        "timemodified": latest.modified,
        "status": "submitted" if latest.finished else "draft",
        "plugins": [_plugin("onlinetext", latest.responses[0].text)],
    }


def _grade(attempt: Attempt) -> dict[str, Any]:
    score = _NO_GRADE if attempt.score is None else attempt.score
    return {"id": attempt.id, "grade": f"{score:.5f}", "grader": 2, "timemodified": attempt.graded_at}


def _feedback(attempt: Attempt) -> list[dict[str, Any]]:
    return [_plugin("comments", attempt.feedback)]


def _plugin(kind: str, text: str) -> dict[str, Any]:
    return {"type": kind, "editorfields": [{"name": kind, "text": text, "format": 1}]}
