"""Points and comments on the questions of a Classic Quiz."""

from typing import Any
from urllib.parse import parse_qs, urlsplit

from lti_tool.lms.canvas.api import Api
from lti_tool.lms.canvas.submission_grades import Submissions, included, is_hidden
from lti_tool.lms.gradebook import Grade

#: Stands among a cell's parts for what someone added to the total, or took from it: Canvas's "fudge points".
_FUDGE = "fudge"


def finished_attempts(row: dict[str, Any]) -> dict[int, dict[str, Any]]:
    """The newest version of each, by attempt number. A regrade adds a version, and leaves the old one listed.

    An attempt that is in progress has a mapping of unsaved answers in place of the list.
    """
    history = filter(None, included(row, "submission_history"))
    finished = (entry for entry in history if isinstance(entry.get("submission_data"), list))
    return {entry["attempt"]: entry for entry in sorted(finished, key=_version)}


class QuestionGrades(Submissions):
    """Both are replaced, so a write is safe to repeat."""

    _includes = ("submission_history",)

    def __init__(self, api: Api, record: dict[str, Any]) -> None:
        super().__init__(api, record)
        self._quiz_url = f"{api.course}/quizzes/{record['quiz_id']}"

    def write(self, user_id: str, grade: Grade, current: Grade) -> None:
        attempts = finished_attempts(current.seen)
        self._check(current.seen, max(attempts, default=None), grade)
        questions = {item: {"score": points, "comment": comment} for item, (points, comment) in grade.parts.items()}
        # Canvas takes `attempt` for the number of a version, and copies that version over the live one.
        change = {"attempt": _version(attempts[max(attempts)]), "questions": questions}
        if _FUDGE in current.parts:
            change["fudge_points"] = 0
        self._call("PUT", f"{self._quiz_url}/submissions/{grade.attempt['id']}", json={"quiz_submissions": [change]})

    def shows(self, found: Grade, grade: Grade) -> bool:
        def plain(cell: Grade) -> dict[str, Any]:
            return {item: (points and round(points, 2), text.split()) for item, (points, text) in cell.parts.items()}

        return plain(found) == plain(grade)

    def _cell(self, row: dict[str, Any], grade: Grade) -> Grade:
        attempt = finished_attempts(row).get(grade.attempt["number"], {})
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
        # A total that was typed in the gradebook is kept as such points, and the questions' would come on top of it.
        if fudge := _fudge(attempt):
            parts[_FUDGE] = fudge, ""
            automatic = False
        given = [points for points, _ in parts.values() if points is not None]
        comment = "\n".join(comment for _, comment in parts.values() if comment)
        total = sum(given) if given else None
        return Grade(total, grade.maximum, comment, parts, automatic=automatic, hidden=is_hidden(row), seen=row)


def _version(entry: dict[str, Any]) -> int:
    """Canvas tells it nowhere else."""
    return int(parse_qs(urlsplit(entry["preview_url"]).query)["version"][0])


def _fudge(attempt: dict[str, Any]) -> float:
    earned = sum(float(answer.get("points") or 0) for answer in attempt.get("submission_data", []))
    score = attempt.get("score")
    return 0 if score is None else round(float(score) - earned, 2)


def _marked_by_canvas(verdict: bool | str, points: float | None, worth: float) -> bool:
    """Canvas's own verdict on a short answer stays as it is when a teacher changes the points."""
    own_points = {"undefined": None, True: worth, False: 0.0}
    return verdict in own_points and points == own_points[verdict]
