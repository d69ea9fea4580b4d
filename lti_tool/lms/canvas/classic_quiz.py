"""A Classic Quiz. Its answers are in the history of its assignment's submissions, and nowhere else."""

from functools import cached_property
from typing import Any

from lti_tool.lms.canvas.assignment import Quiz, response_to
from lti_tool.lms.canvas.question_grades import QuestionGrades, finished_attempts
from lti_tool.lms.canvas.refusals import Refused
from lti_tool.lms.errors import LmsError
from lti_tool.lms.gradebook import Gradebook
from lti_tool.lms.sources import HELD, Item, Response, Work
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

_ESSAY = "essay_question"
_SHORT_ANSWER = "short_answer_question"
_TEXT_ONLY = "text_only_question"
_NOT_AN_EDITOR = N_(
    "Canvas shows the points of a quiz's questions only to those who may edit the quiz. Ask a colleague who may to "
    "pull it. You can then grade and release it."
)


class ClassicQuiz(Quiz):
    _include = "submission_history"

    @cached_property
    def _questions(self) -> dict[int, dict[str, Any]]:
        """The questions met so far, by id."""
        return {}

    @property
    def _quiz_url(self) -> str:
        return f"{self._api.course}/quizzes/{self._record['quiz_id']}"

    def _grades(self) -> Gradebook:
        return QuestionGrades(self._api, self._record)

    def _notes(self) -> list[str]:
        return [N_("Each question gets its points and comment on the student's last finished attempt.")]

    @cached_property
    def _as_edited(self) -> dict[int, dict[str, Any]] | None:
        """The quiz's own questions as they are now, or None for someone who may only grade.

        An attempt keeps them as they were when it began.
        """
        try:
            return {question["id"]: question for question in self._api.rows(f"{self._quiz_url}/questions", {})}
        except Refused:
            return None

    def _work_or_excuse(self, row: dict[str, Any], known: dict[str, Any] | None) -> Work | None:
        latest = max(finished_attempts(row), default=None)
        unchanged = known and known.get("number") == latest and HELD not in known and not row.get("excused")
        if unchanged and self._as_edited is None:
            return None
        return super()._work_or_excuse(row, known)

    def _work(self, row: dict[str, Any]) -> Work:
        user_id = str(row["user_id"])
        attempts = finished_attempts(row)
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
            if "points_possible" not in question:
                raise LmsError(_NOT_AN_EDITOR)
            self._questions.setdefault(question["id"], question)

    def _item_of(self, dealt: dict[str, Any]) -> Item:
        question = (self._as_edited or {}).get(dealt["id"], dealt)
        points = None if question.get("quiz_group_id") else question.get("points_possible")
        accepted = question.get("answers") if question["question_type"] == _SHORT_ANSWER else None
        key = tuple(right["text"] for right in accepted or [])
        prompt = text_of_html(question["question_text"] or "")
        return Item(str(dealt["id"]), prompt, float(points or dealt["points_possible"]), key)
