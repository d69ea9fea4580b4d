"""Moodle's `mod_quiz` functions. A review has slots and rendered pages, and no question ids."""

from html import escape
from typing import Any

from lti_tool.sandbox.coursework import Attempt, Coursework, Response
from lti_tool.sandbox.moodle.calls import Call, ServiceError, find, member
from lti_tool.sandbox.site import Site

TYPES = {"essay": "essay", "short": "shortanswer", "choice": "multichoice"}
#: By a course's language, which it forces on every reply: the decimal sign, and the words before the right answer.
_WORDING = {"en": (".", "The correct answer is: "), "it": (",", "La risposta corretta è : ")}
#: A review option that is ticked for every time.
_ALWAYS = 0x11110


class Quizzes:
    def __init__(self, lms: Site) -> None:
        self._lms = lms
        self._listed: dict[str, tuple[Attempt, str]] = {}

    def listing(self, call: Call) -> dict[str, Any]:
        course = self._lms.courses.get(call["courseids[0]"])
        quizzes = [one for one in course.coursework.values() if one.kind != "assignment"] if course else []
        shared = {"attempts": 0, "grademethod": 1, "timeclose": 0, "reviewattempt": _ALWAYS}
        return {
            "quizzes": [
                {"id": quiz.id, "coursemodule": quiz.id, "name": escape(quiz.title), "grade": quiz.column.maximum}
                | {"reviewspecificfeedback": _ALWAYS if quiz.comments else 0}
                | shared
                for quiz in quizzes
            ]
        }

    def attempts(self, call: Call) -> dict[str, Any]:
        course, quiz = find(self._lms, call["quizid"])
        rows = []
        for number, attempt in enumerate(quiz.work_of(member(course, call["userid"]).id).attempts, 1):
            # `quiz_get_user_attempts` counts an attempt that was never submitted among the finished.
            if attempt.finished or attempt.abandoned:
                self._listed[str(attempt.id)] = attempt, course.language
                row = {"id": attempt.id, "attempt": number, "timemodified": attempt.modified}
                rows.append(
                    row | {"state": "finished" if attempt.finished else "abandoned", "sumgrades": _sum(attempt)}
                )
        return {"attempts": rows}

    def review(self, call: Call) -> dict[str, Any]:
        if call["attemptid"] not in self._listed:
            raise ServiceError("invalidrecord")
        attempt, language = self._listed[call["attemptid"]]
        return {"questions": [_question(slot, one, language) for slot, one in enumerate(attempt.responses, 1)]}


def counting(quiz: Coursework, user_id: str) -> Attempt | None:
    """The student's last finished attempt."""
    return next((attempt for attempt in reversed(quiz.work_of(user_id).attempts) if attempt.finished), None)


def mark(quiz: Coursework, user_id: str, slot: int, points: float, comment: str, marker_id: str) -> None:
    """Someone marks a question of that attempt. The gradebook gets the best of the attempts that are fully marked."""
    attempt = counting(quiz, user_id)
    if attempt is None:
        raise ServiceError("attemptclosed")
    response = attempt.responses[slot - 1]
    # `question_behaviour::is_same_comment` drops a step that changes nothing.
    if (response.points, response.comment) != (points, comment):
        response.points, response.comment, response.marker_id = points, comment, marker_id
    attempt.modified += 1
    shares = [one.total / one.worth for one in quiz.work_of(user_id).attempts if _sum(one) is not None]
    quiz.grade(user_id).score = round(max(shares) * quiz.column.maximum, 5) if shares else None


def weighing(quiz: Coursework, user_id: str) -> dict[str, Any]:
    """What the user report says of the quiz's weight. Without a grade it is 0, whatever was set."""
    if any(_sum(attempt) is not None for attempt in quiz.work_of(user_id).attempts):
        return {"weightraw": quiz.weight}
    return {"weightraw": 0, "status": "novalue"}


def _sum(attempt: Attempt) -> float | None:
    unmarked = any(response.points is None for response in attempt.responses)
    return None if unmarked or not attempt.finished else attempt.total


def _question(slot: int, response: Response, language: str) -> dict[str, Any]:
    decimal_sign, right_answer = _WORDING[language]
    question = response.question
    if question.kind == "essay":
        box = f'<div role="textbox" class="qtype_essay_editor qtype_essay_response readonly">{response.text}</div>'
    else:
        box = f'<input type="text" name="q1:{slot}_answer" value="{escape(response.text)}" readonly="readonly" />'
        box += "".join(f'<div class="rightanswer">{right_answer}{escape(key)}</div>' for key in question.key[:1])
    return {
        "slot": slot,
        "questionnumber": str(slot),
        "type": TYPES[question.kind],
        "html": f'<div class="que"><div class="qtext">{question.prompt}</div><div class="ablock">{box}</div></div>',
        "state": "needsgrading"
        if response.points is None
        else "mangrpartial"
        if response.marker_id
        else "gradedpartial",
        "mark": "" if response.points is None else f"{response.points:.2f}".replace(".", decimal_sign),
        "maxmark": question.points,
    }
