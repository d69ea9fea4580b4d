"""Moodle's `mod_quiz` functions. A review has slots and rendered pages, and no question ids."""

from html import escape
from typing import Any

from lti_tool.sandbox.coursework import Attempt, Response
from lti_tool.sandbox.moodle.calls import Call, ServiceError, find, member
from lti_tool.sandbox.site import Site

_TYPES = {"essay": "essay", "short": "shortanswer", "choice": "multichoice"}


class Quizzes:
    def __init__(self, lms: Site) -> None:
        self._lms = lms
        self._listed: dict[str, Attempt] = {}

    def listing(self, call: Call) -> dict[str, Any]:
        course = self._lms.courses.get(call["courseids[0]"])
        quizzes = [one for one in course.coursework.values() if one.kind != "assignment"] if course else []
        shared = {"attempts": 0, "grademethod": 1}
        return {
            "quizzes": [
                {"id": quiz.id, "coursemodule": quiz.id, "name": escape(quiz.title), "grade": quiz.column.maximum}
                | shared
                for quiz in quizzes
            ]
        }

    def attempts(self, call: Call) -> dict[str, Any]:
        course, quiz = find(self._lms, call["quizid"])
        rows = []
        for number, attempt in enumerate(quiz.work_of(member(course, call["userid"]).id).attempts, 1):
            if attempt.finished:
                self._listed[str(attempt.id)] = attempt
                total = None if any(response.points is None for response in attempt.responses) else attempt.total
                rows.append({"id": attempt.id, "attempt": number, "timemodified": attempt.modified, "sumgrades": total})
        return {"attempts": rows}

    def review(self, call: Call) -> dict[str, Any]:
        if call["attemptid"] not in self._listed:
            raise ServiceError("invalidrecord")
        responses = self._listed[call["attemptid"]].responses
        return {"questions": [_question(slot, response) for slot, response in enumerate(responses, 1)]}


def _question(slot: int, response: Response) -> dict[str, Any]:
    question = response.question
    if question.kind == "essay":
        box = f'<div role="textbox" class="qtype_essay_editor qtype_essay_response readonly">{response.text}</div>'
    else:
        box = f'<input type="text" name="q1:{slot}_answer" value="{escape(response.text)}" readonly="readonly" />'
        box += "".join(
            f'<div class="rightanswer">The correct answer is: {escape(key)}</div>' for key in question.key[:1]
        )
    return {
        "slot": slot,
        "questionnumber": str(slot),
        "type": _TYPES[question.kind],
        "html": f'<div class="que"><div class="qtext">{question.prompt}</div><div class="ablock">{box}</div></div>',
        "state": "needsgrading" if response.points is None else "gradedpartial",
        "mark": "" if response.points is None else f"{response.points:.2f}",
        "maxmark": question.points,
    }
