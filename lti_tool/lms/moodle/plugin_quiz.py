"""A Moodle Quiz on a site with the plugin, which gives pages of attempts as data and takes marks back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lti_tool.lms.gradebook import Gradebook
from lti_tool.lms.moodle.files import essay_of
from lti_tool.lms.moodle.quiz import UNMARKED, Quiz
from lti_tool.lms.moodle.quiz_items import id_of, mends
from lti_tool.lms.moodle.quiz_marks import QuizMarks, attempts_of
from lti_tool.lms.sources import Batch, Description, Item, Response, Work
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

_NEVER_SHOWN = N_(
    "This quiz's review options hide comments from students. To show them, tick “The attempt” and "
    "“Specific feedback” in its settings."
)
#: Moodle's review options are bits. These are for "later, while the quiz is still open" and "after it is closed".
_WHILE_OPEN = 0x100
_AFTER_CLOSE = 0x10
#: Students in one request.
_PAGE = 50


class PluginQuiz(Quiz):
    def describe(self) -> Description:
        return self._description() if self._shows_comments() else self._description(_NEVER_SHOWN)

    def batches(
        self, students: Sequence[str], cursor: str | None, known: Mapping[str, dict[str, Any]]
    ) -> Iterator[Batch]:
        self._recall(students, known)
        remaining = sorted(user_id for user_id in students if user_id > (cursor or ""))
        while len(remaining) > _PAGE:
            page, remaining = remaining[:_PAGE], remaining[_PAGE:]
            yield Batch(self._works(page, known), page[-1], len(page))
        yield Batch(self._works(remaining, known), None, len(remaining))

    def gradebook(self) -> Gradebook:
        return QuizMarks(self._service, self._record["id"])

    def _shows_comments(self) -> bool:
        shown = self._record.get("reviewattempt", 0) & self._record.get("reviewspecificfeedback", 0)
        times = _WHILE_OPEN | _AFTER_CLOSE if self._record.get("timeclose") else _WHILE_OPEN
        return bool(shown & times)

    def _recall(self, students: Sequence[str], known: Mapping[str, dict[str, Any]]) -> None:
        """Read again an attempt that has each known question, so that new attempts find it under the id that it has."""
        newest_first = sorted(known.keys() & students, key=lambda user_id: -known[user_id]["id"])
        untried = {user_id: set(known[user_id]["items"].values()) for user_id in newest_first}
        while witnesses := self._witnesses(untried):
            self._works(witnesses, known)
            # One who has made a new attempt since then says nothing of the old one's questions.
            for user_id in witnesses:
                del untried[user_id]

    def _witnesses(self, items_by_student: Mapping[str, set[str]]) -> list[str]:
        """A page of students who between them had the questions that have not been met yet."""
        witnesses = []
        covered: set[str] = set()
        for user_id, item_ids in items_by_student.items():
            if not all(map(self._items.has_met, item_ids - covered)):
                witnesses.append(user_id)
                covered |= item_ids
        return witnesses[:_PAGE]

    def _works(self, user_ids: list[str], known: Mapping[str, dict[str, Any]]) -> list[Work]:
        if not user_ids:
            return []
        attempts, questions = attempts_of(self._service, self._record["id"], user_ids, texts=True)
        works = [
            self._work(user_id, attempts[user_id], questions, known.get(user_id, {}))
            if user_id in attempts
            else Work(user_id)
            for user_id in user_ids
        ]
        return [self._as_worded_now(work) for work in works]

    def _work(self, user_id: str, attempt: dict[str, Any], questions: dict[int, Any], known: dict[str, Any]) -> Work:
        pulled_as = known["items"] if known.get("id") == attempt["id"] else {}
        responses = []
        slots: dict[str, str] = {}
        worth = {}
        others = []
        for row in (row for row in attempt["responses"] if row["maxmark"] > 0):
            if "questionid" not in row:
                others.append(row)
                continue
            slot = str(row["slot"])
            question = questions[row["questionid"]]
            read = _item_of(question, float(row["maxmark"]))
            item = self._items.recognise(f"entry{question['entryid']}", read, pulled_as.get(slot), slots.values())
            slots[slot] = item.id
            worth[item.id] = read.points
            text, fingerprint = _answer(row, question)
            responses.append(Response(item, text.strip(), row["number"], fingerprint))
        return Work(
            user_id,
            responses,
            {"id": attempt["id"], "items": slots, "worth": worth},
            (sum(row["mark"] or 0 for row in others), sum(row["maxmark"] for row in others)),
            column_hold=UNMARKED if any(row["waiting"] for row in others) else None,
            address=self._review_page(attempt["id"]),
        )


def _item_of(question: dict[str, Any], points: float) -> Item:
    """As the newest version has it, unless that asks something else than the student was asked."""
    given = text_of_html(question["given"]["text"])
    newest = text_of_html(question["newest"]["text"])
    same_question = newest == given or mends(newest, given)
    version = question["newest"] if same_question else question["given"]
    prompt = newest if same_question else given
    # Each line of a key is an answer of its own, but the information for graders is one text.
    entries = [" ".join(text_of_html(version["graderinfo"]).split()), *version["accepted"]]
    key = tuple(dict.fromkeys(entry for entry in entries if entry))
    return Item(id_of(question["entryid"], points, prompt), prompt, points, key)


def _answer(row: dict[str, Any], question: dict[str, Any]) -> tuple[str, str | None]:
    """Its text and its fingerprint."""
    if question["type"] == "shortanswer":
        return row["answer"], None
    html = row["answer"] if row["ishtml"] else ""
    text = text_of_html(html) if row["ishtml"] else row["answer"]
    return essay_of(text, html, row["files"])
