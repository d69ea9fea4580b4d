"""A Classic Quiz. Its answers are in the history of its assignment's submissions, and nowhere else."""

from functools import cached_property
from typing import Any

from lti_tool.lms.canvas.api import Api
from lti_tool.lms.canvas.assignment import Assignment, response_to
from lti_tool.lms.canvas.submission_grades import Submissions, included
from lti_tool.lms.gradebook import Grade, Gradebook
from lti_tool.lms.sources import Item, Response, Work
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

_ESSAY = "essay_question"
_SHORT_ANSWER = "short_answer_question"
_TEXT_ONLY = "text_only_question"


class ClassicQuiz(Assignment):
    _include = "submission_history"

    @cached_property
    def _questions(self) -> dict[int, dict[str, Any]]:
        """The questions met so far, by id."""
        return {}

    @property
    def _quiz_url(self) -> str:
        return f"{self._api.course}/quizzes/{self._record['quiz_id']}"

    def _grades(self) -> Gradebook:
        return _QuestionGrades(self._api, self._url, self._quiz_url)

    def _items(self) -> list[Item]:
        return []

    def _notes(self) -> list[str]:
        return [N_("Each question gets its points and comment on the student's last finished attempt.")]

    @cached_property
    def _as_edited(self) -> dict[int, dict[str, Any]]:
        """The quiz's own questions as they are now. An attempt keeps them as they were when it began."""
        return {question["id"]: question for question in self._api.rows(f"{self._quiz_url}/questions", {})}

    def _work(self, row: dict[str, Any]) -> Work:
        user_id = str(row["user_id"])
        attempts = _finished(included(row, self._include))
        if not attempts:
            return Work(user_id)
        latest = attempts[max(attempts)]
        given = latest["submission_data"]
        self._learn_questions(latest)
        dealt = [(answer, self._questions.get(answer["question_id"], {})) for answer in given]
        numbered = [(answer, question) for answer, question in dealt if question.get("question_type") != _TEXT_ONLY]
        responses = []
        worth = {}
        for number, (answer, question) in enumerate(numbered, 1):
            if question.get("question_type") in (_ESSAY, _SHORT_ANSWER) and question["points_possible"]:
                item = self._item_of(question)
                text = answer.get("text") or ""
                is_html = question["question_type"] == _ESSAY
                responses.append(response_to(item, text, str(number)) if is_html else Response(item, text, str(number)))
                worth[item.id] = float(question["points_possible"])
        attempt = {"id": latest["id"], "number": latest["attempt"], "worth": worth}
        return Work(user_id, responses, attempt, address=self._page(user_id))

    def _learn_questions(self, attempt: dict[str, Any]) -> None:
        """The quiz's own list lacks questions drawn from a bank, and the points that a group gives them."""
        if all(answer["question_id"] in self._questions for answer in attempt["submission_data"]):
            return
        params = {"quiz_submission_id": attempt["id"], "quiz_submission_attempt": attempt["attempt"]}
        for question in self._api.rows(f"{self._quiz_url}/questions", params):
            self._questions.setdefault(question["id"], question)

    def _item_of(self, dealt: dict[str, Any]) -> Item:
        question = self._as_edited.get(dealt["id"], dealt)
        points = None if question.get("quiz_group_id") else question.get("points_possible")
        accepted = question.get("answers") if question["question_type"] == _SHORT_ANSWER else None
        key = tuple(right["text"] for right in accepted or [])
        prompt = text_of_html(question["question_text"] or "")
        return Item(str(dealt["id"]), prompt, float(points or dealt["points_possible"]), key)


class _QuestionGrades(Submissions):
    """Points and comments by question. Both are replaced, so a write is safe to repeat."""

    def __init__(self, api: Api, url: str, quiz_url: str) -> None:
        super().__init__(api, url, 0)
        self._quiz_url = quiz_url

    def read(self, user_id: str, grade: Grade) -> Grade:
        attempt = _finished(self._fetch(user_id, "submission_history")).get(grade.attempt["number"], {})
        parts: dict[str, tuple[float | None, str]] = {}
        automatic = True
        for answer in attempt.get("submission_data", []):
            item = str(answer["question_id"])
            if item in grade.parts:
                points = None if answer["correct"] == "undefined" else float(answer.get("points") or 0)
                remark = answer.get("more_comments") or ""
                parts[item] = points, remark
                if remark or not _marked_by_canvas(answer["correct"], points, grade.attempt["worth"][item]):
                    automatic = False
        given = [points for points, _ in parts.values() if points is not None]
        comment = "\n".join(comment for _, comment in parts.values() if comment)
        return Grade(sum(given) if given else None, grade.maximum, comment, parts, automatic=automatic)

    def write(self, user_id: str, grade: Grade, current: Grade) -> None:
        self._check(max(_finished(self._row["submission_history"]), default=None), grade)
        questions = {item: {"score": points, "comment": comment} for item, (points, comment) in grade.parts.items()}
        body = {"quiz_submissions": [{"attempt": grade.attempt["number"], "questions": questions}]}
        self._call("PUT", f"{self._quiz_url}/submissions/{grade.attempt['id']}", json=body)

    def shows(self, found: Grade, grade: Grade) -> bool:
        def plain(cell: Grade) -> dict[str, Any]:
            return {item: (points and round(points, 2), text.split()) for item, (points, text) in cell.parts.items()}

        return plain(found) == plain(grade)

    def holds(self, found: Grade, grade: Grade) -> bool:
        return self.shows(found, grade)


def _marked_by_canvas(verdict: bool | str, points: float | None, worth: float) -> bool:
    """Canvas's own verdict on a short answer stays as it is when a teacher changes the points."""
    own_points = {"undefined": None, True: worth, False: 0.0}
    return verdict in own_points and points == own_points[verdict]


def _finished(history: list[dict[str, Any] | None]) -> dict[int, dict[str, Any]]:
    """By attempt number. One that is in progress has a mapping of unsaved answers in place of the list."""
    return {entry["attempt"]: entry for entry in history if entry and isinstance(entry.get("submission_data"), list)}
