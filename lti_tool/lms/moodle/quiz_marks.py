"""Reading and writing the marks and comments of a quiz's questions, through the plugin."""

from collections.abc import Iterable, Mapping
from typing import Any

from lti_tool.lms.errors import LmsError, Stale, StudentRefused
from lti_tool.lms.gradebook import Change, Grade, Gradebook, for_each, goes_by_question
from lti_tool.lms.moodle.service import FIXED, OUT_OF_REACH, Service
from lti_tool.lms.sources import OUTDATED
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

_OTHER_POINTS = N_("The points of this assignment or quiz changed in the LMS. Pull again, then release.")
_CHANGED = N_("Someone marked this attempt in Moodle just as the grade was being sent. Retry to see their mark.")
_OUT_OF_RANGE = N_("Moodle takes no mark below 0 or above the question's points.")
_PULLED_WITHOUT = N_("This work was pulled before Moodle had groupgrade's plugin. Pull again, then release.")
#: By the plugin's word for it.
_REFUSALS = {"outofreach": OUT_OF_REACH, "otherattempt": OUTDATED, "fixed": FIXED, "outofrange": _OUT_OF_RANGE}
#: PHP drops a form's fields past `max_input_vars`, which Moodle requires to be 5,000. A mark takes four.
_MOST_MARKS = 500


def attempts_of(
    service: Service, quiz_id: int, user_ids: Iterable[str], *, texts: bool
) -> tuple[dict[str, Any], dict[int, Any]]:
    """The attempt that counts, by user id, and with `texts` the questions in them, by id."""
    reply = service.call(
        "local_groupgrade_get_attempts",
        quizid=quiz_id,
        graderid=service.grader_id,
        userids=list(user_ids),
        texts=int(texts),
    )
    attempts = {str(attempt["userid"]): attempt for attempt in reply["attempts"]}
    return attempts, {question["id"]: question for question in reply["questions"]}


class QuizMarks(Gradebook):
    """`Grade.seen` holds the plugin's row for each question, by item id. The plugin refuses if one has changed."""

    lot = 20
    lanes = 4

    def __init__(self, service: Service, quiz_id: int) -> None:
        self._service = service
        self._quiz_id = quiz_id

    def read_lot(self, grades: Mapping[str, Grade]) -> Mapping[str, Grade | LmsError]:
        attempts, _ = attempts_of(self._service, self._quiz_id, grades, texts=False)
        return for_each(grades, lambda user_id: _found(attempts.get(user_id), grades[user_id]))

    def write_lot(self, changes: Mapping[str, Change]) -> Mapping[str, LmsError | None]:
        attempts = [
            {"id": change.grade.attempt["id"], "userid": user_id, "marks": _marks(change)}
            for user_id, change in changes.items()
        ]
        longest = max((len(attempt["marks"]) for attempt in attempts), default=1)
        size = max(1, _MOST_MARKS // longest)
        results = []
        for first in range(0, len(attempts), size):
            results += self._service.call(
                "local_groupgrade_mark_attempts",
                quizid=self._quiz_id,
                graderid=self._service.grader_id,
                attempts=attempts[first : first + size],
            )
        return {str(result["userid"]): _refusal(result["refusal"]) for result in results}

    def shows(self, found: Grade, grade: Grade) -> bool:
        return all(_same_part(found, grade, item_id) for item_id in found.parts)

    def holds(self, found: Grade, grade: Grade) -> bool:
        by_hand = (item_id for item_id, row in found.seen.items() if row["byhand"])
        return all(_same_part(found, grade, item_id) for item_id in by_hand)


def _found(attempt: dict[str, Any] | None, grade: Grade) -> Grade:
    if not goes_by_question(grade.attempt):
        raise StudentRefused(_PULLED_WITHOUT)
    if attempt is None or attempt["id"] != grade.attempt["id"]:
        raise StudentRefused(OUTDATED)
    by_slot = {str(row["slot"]): row for row in attempt["responses"]}
    rows = {item_id: by_slot[slot] for slot, item_id in grade.attempt["items"].items() if item_id in grade.parts}
    if any(row["maxmark"] != grade.attempt["worth"][item_id] for item_id, row in rows.items()):
        raise StudentRefused(_OTHER_POINTS)
    parts = {item_id: (row["mark"], text_of_html(row["comment"] or "")) for item_id, row in rows.items()}
    marks = [row["mark"] for row in attempt["responses"] if row["mark"] is not None]
    return Grade(
        round(sum(marks), 2) if marks else None,
        grade.maximum,
        "\n".join(comment for _, comment in parts.values() if comment),
        parts,
        automatic=not any(row["byhand"] for row in rows.values()),
        hidden=not attempt["shown"],
        seen=rows,
    )


def _same_part(found: Grade, grade: Grade, item_id: str) -> bool:
    """A question that is given other points keeps its marks' shares, so `grade` may be out of an earlier maximum."""
    if item_id not in grade.parts or not goes_by_question(grade.attempt):
        return False
    points, comment = found.parts[item_id]
    held = Grade(points, found.seen[item_id]["maxmark"], comment)
    points, comment = grade.parts[item_id]
    ours = Grade(points, grade.attempt["worth"][item_id], comment)
    return held.same_points(ours) and held.same_comment(ours)


def _marks(change: Change) -> list[dict[str, Any]]:
    marks = []
    for item_id, row in change.current.seen.items():
        points, comment = change.grade.parts[item_id]
        # Points have two decimals, and full marks on a question worth two thirds would be too many.
        full = Grade(points).same_points(Grade(row["maxmark"]))
        mark = row["maxmark"] if full else points
        marks.append({"slot": row["slot"], "mark": mark, "comment": comment, "seal": row["seal"]})
    return marks


def _refusal(word: str | None) -> LmsError | None:
    if word is None:
        return None
    return Stale(_CHANGED) if word == "changed" else StudentRefused(_REFUSALS[word])
