"""The functions of groupgrade's own plugin, as deploy/moodle/groupgrade/classes/external has them."""

from collections.abc import Callable
from html import escape
from typing import Any
from zlib import crc32

from lti_tool.sandbox.classroom import Course, Person
from lti_tool.sandbox.coursework import Attempt, Coursework, Response
from lti_tool.sandbox.moodle import quizzes
from lti_tool.sandbox.moodle.calls import Call, ServiceError, find, member
from lti_tool.sandbox.site import Site

#: Moodle's own functions that the plugin's service leaves out.
LEFT_OUT = (
    "core_enrol_get_enrolled_users",
    "core_group_get_activity_allowed_groups",
    "core_group_get_activity_groupmode",
    "mod_assign_save_grade",
    "mod_quiz_get_attempt_review",
    "mod_quiz_get_user_attempts",
    "mod_quiz_get_user_quiz_attempts",
)


class Plugin:
    def __init__(self, lms: Site, save_grade: Callable[[Call], None]) -> None:
        self._lms = lms
        self._save_grade = save_grade

    def token_expiry(self, call: Call) -> dict[str, Any]:
        end = self._lms.token_expiry
        return {"validuntil": int(end.timestamp()) if end else None}

    def members(self, call: Call) -> list[dict[str, Any]]:
        course = self._course(call)
        people = course.students if call.get("withcapability") else list(course.people.values())
        start = int(call["limitfrom"])
        page = people[start : start + int(call["limitnumber"])]
        return [{"id": person.id, "fullname": person.name, "email": person.email} for person in page]

    def rights(self, call: Call) -> dict[str, Any]:
        course = self._course(call)
        grader = course.people.get(call["graderid"])
        if grader is None or not grader.is_staff:
            return {"grades": False, "unlimited": False, "activities": []}
        teaches = grader.role == "teacher"
        activities = [
            {"cmid": one.id, "section": "General", "mayrelease": teaches} | _limits(course, one, grader)
            for one in course.coursework.values()
            if grader.id not in one.barred
        ]
        return {"grades": True, "unlimited": teaches, "activities": activities}

    def attempts(self, call: Call) -> dict[str, Any]:
        _, quiz, _ = self._enter(call["quizid"], call["graderid"])
        attempts = []
        questions = {}
        for user_id in call.listed("userids"):
            if attempt := quizzes.counting(quiz, user_id):
                rows = []
                for slot, response in enumerate(attempt.responses, 1):
                    row = _marking(slot, response)
                    if call["texts"] == "1" and response.question.kind != "choice":
                        question = _question(quiz, response)
                        questions[question["id"]] = question
                        row |= _answer(response) | {"questionid": question["id"]}
                    rows.append(row)
                attempts.append({"id": attempt.id, "userid": user_id, "shown": quiz.comments, "responses": rows})
        return {"attempts": attempts, "questions": list(questions.values())}

    def mark_attempts(self, call: Call) -> list[dict[str, Any]]:
        course, quiz, grader = self._enter(call["quizid"], call["graderid"])
        results = []
        for asked in call.records("attempts"):
            user_id = asked["userid"]
            attempt = quizzes.counting(quiz, user_id)
            refusal: str | None
            if not _reaches(course, quiz, grader, user_id):
                refusal = "outofreach"
            elif attempt is None or str(attempt.id) != asked["id"]:
                refusal = "otherattempt"
            elif quiz.grade(user_id).overridden or user_id in quiz.column.locked:
                refusal = "fixed"
            elif not (refusal := _objection(attempt, asked.records("marks"))):
                for mark in asked.records("marks"):
                    quizzes.mark(quiz, user_id, int(mark["slot"]), float(mark["mark"]), mark["comment"], grader.id)
            results.append({"userid": user_id, "refusal": refusal})
        return results

    def save_grade(self, call: Call) -> None:
        grade = call.within("grade")
        course, assignment, grader = self._enter(grade["assignmentid"], call["graderid"])
        if not _reaches(course, assignment, grader, grade["userid"]):
            raise ServiceError("outofreach")
        self._save_grade(grade)
        assignment.work_of(grade["userid"]).grader_id = grader.id

    def _course(self, call: Call) -> Course:
        if call["courseid"] not in self._lms.courses:
            raise ServiceError("invalidrecord")
        return self._lms.courses[call["courseid"]]

    def _enter(self, coursework_id: str, grader_id: str) -> tuple[Course, Coursework, Person]:
        course, coursework = find(self._lms, coursework_id)
        if grader_id in coursework.barred or grader_id not in course.people or course.has_student(grader_id):
            raise ServiceError("maynotgrade")
        return course, coursework, member(course, grader_id)


def _limits(course: Course, coursework: Coursework, grader: Person) -> dict[str, list[str]]:
    limits = {}
    if grader.role != "teacher" and coursework.separate_groups:
        limits["groupmates"] = [one.id for one in course.people.values() if one.group and one.group == grader.group]
    if grader.role != "teacher" and coursework.workflow and coursework.allocation:
        limits["allocated"] = [user_id for user_id, work in coursework.work.items() if work.marker_id == grader.id]
    return limits


def _reaches(course: Course, coursework: Coursework, grader: Person, user_id: str) -> bool:
    return all(user_id in limit for limit in _limits(course, coursework, grader).values())


def _objection(attempt: Attempt, marks: list[Call]) -> str | None:
    for mark in marks:
        response = attempt.responses[int(mark["slot"]) - 1]
        if mark["seal"] != _seal(response):
            return "changed"
        if not 0 <= float(mark["mark"]) <= response.question.points:
            return "outofrange"
    return None


def _seal(response: Response) -> str:
    return repr((response.points, response.question.points, response.comment, response.marker_id))


def _marking(slot: int, response: Response) -> dict[str, Any]:
    comment = escape(response.comment, quote=False).replace("\n", "<br>\n")
    return {
        "slot": slot,
        "number": str(slot),
        "maxmark": response.question.points,
        "mark": response.points,
        "waiting": response.points is None,
        "byhand": bool(response.marker_id),
        "comment": f"<p>{comment}</p>" if comment else "",
        "seal": _seal(response),
    }


def _answer(response: Response) -> dict[str, Any]:
    return {"answer": response.text, "ishtml": response.question.kind == "essay", "files": []}


def _question(quiz: Coursework, response: Response) -> dict[str, Any]:
    """An attempt keeps the question that it was given, and the quiz has its newest version under the same id."""
    given = response.question
    newest = next((question for question in quiz.questions if question.id == given.id), given)
    versions = {
        name: {"text": version.prompt, "graderinfo": version.grader_info, "accepted": version.key}
        for name, version in (("given", given), ("newest", newest))
    }
    version_id = crc32(f"{given.id} {given.prompt}".encode())
    return {"id": version_id, "entryid": given.id, "type": quizzes.TYPES[given.kind]} | versions
