"""A Moodle Quiz. Its answers exist only inside rendered pages, and no service can mark them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from html import unescape
from typing import Any

from lti_tool.lms.claims import Member
from lti_tool.lms.errors import LmsError, StudentRefused
from lti_tool.lms.gradebook import Gradebook
from lti_tool.lms.moodle.quiz_items import QuizItems
from lti_tool.lms.moodle.review import response_of
from lti_tool.lms.moodle.service import Service
from lti_tool.lms.sources import HELD, Batch, Description, Work
from lti_tool.messages import N_

_COLUMN = N_(
    "Moodle lets no tool mark a quiz question, so grades go to a new gradebook column. It holds the whole quiz's "
    "grade: your points plus those of the other questions. The column counts in the course total, so give the quiz "
    "itself a weight of 0 in the gradebook setup, or it may count twice."
)
_LAST = N_("Of several attempts, the last finished one is graded.")
_FIRST = N_("Of several attempts, the first is graded.")
_UNMARKED = N_("Another question of the quiz has yet to be marked in Moodle. Mark it there, then pull again.")
#: Moodle's `QUIZ_ATTEMPTFIRST`, a grading method.
_FIRST_ATTEMPT = 3
#: Students between two saves of the pull.
_BATCH = 10


class Quiz:
    def __init__(self, service: Service, course_id: str, record: dict[str, Any]) -> None:
        self._service = service
        self._course_id = course_id
        self._record = record
        self._first = record.get("grademethod") == _FIRST_ATTEMPT
        self._items = QuizItems()

    def describe(self) -> Description:
        notes = [_COLUMN]
        if self._record.get("attempts") != 1:
            notes.append(_FIRST if self._first else _LAST)
        title = unescape(self._record["name"])
        points = float(self._record.get("grade") or 0)
        return Description(title, points, notes=notes, unwritable=True)

    def students(self) -> list[Member]:
        return self._service.enrolled(self._course_id, withcapability="mod/quiz:attempt")

    def batches(
        self, students: Sequence[str], cursor: str | None, known: Mapping[str, dict[str, Any]]
    ) -> Iterator[Batch]:
        recalled = self._recall(students, known)
        remaining = sorted(user_id for user_id in students if user_id > (cursor or ""))
        works: list[Work] = []
        covered = 0
        for user_id in remaining:
            try:
                work = recalled.get(user_id) or self._work(user_id, known.get(user_id, {}))
            except StudentRefused:
                work = None
            except LmsError:
                # What came before a fault is kept, so that a shaky Moodle is still got through.
                if covered:
                    yield Batch(works, cursor, covered)
                raise
            if work:
                works.append(self._as_worded_now(work))
            cursor = user_id
            covered += 1
            if covered == _BATCH:
                yield Batch(works, cursor, covered)
                works = []
                covered = 0
        yield Batch(works, None, covered)

    def gradebook(self) -> Gradebook:
        raise LmsError(_COLUMN)

    def _recall(self, students: Sequence[str], known: Mapping[str, dict[str, Any]]) -> dict[str, Work]:
        """Read again the newest attempt that has each known question, to see how that question reads now."""
        recalled = {}
        for user_id in sorted(known.keys() & students, key=lambda user_id: -known[user_id]["id"]):
            before = known[user_id]
            if all(map(self._items.has_met, before["items"].values())):
                continue
            with suppress(StudentRefused):
                attempts = self._attempts(user_id)
                for attempt in (one for one in attempts if one["id"] == before["id"]):
                    work = self._read(user_id, attempt, before["items"])
                    if attempt is attempts[0]:
                        recalled[user_id] = work
        return recalled

    def _as_worded_now(self, work: Work) -> Work:
        """An attempt that was read since this one may have had a question's mended text."""
        return replace(work, responses=[replace(one, item=self._items[one.item.id]) for one in work.responses])

    def _attempts(self, user_id: str) -> list[dict[str, Any]]:
        """Her finished attempts. The first is the one to grade."""
        listed = self._service.call("mod_quiz_get_user_attempts", quizid=self._record["id"], userid=user_id)
        ordered = sorted(listed["attempts"], key=lambda attempt: attempt["attempt"], reverse=not self._first)
        return [{"id": one["id"], "modified": one["timemodified"], "sum": one.get("sumgrades")} for one in ordered]

    def _work(self, user_id: str, known: dict[str, Any]) -> Work | None:
        """None for an attempt that is as it was."""
        attempts = self._attempts(user_id)
        if not attempts:
            return Work(user_id)
        chosen = attempts[0]
        if chosen.items() <= known.items() and HELD not in known:
            return None
        pulled_as = known["items"] if known.get("id") == chosen["id"] else {}
        return self._read(user_id, chosen, pulled_as)

    def _read(self, user_id: str, attempt: dict[str, Any], pulled_as: dict[str, str]) -> Work:
        responses = []
        slots: dict[str, str] = {}
        others = []
        for question in self._service.call("mod_quiz_get_attempt_review", attemptid=attempt["id"])["questions"]:
            if response := response_of(question):
                slot = str(question["slot"])
                item = self._items.recognise(slot, response.item, pulled_as.get(slot), slots.values())
                slots[slot] = item.id
                responses.append(replace(response, item=item))
            elif float(question.get("maxmark") or 0):
                others.append(question)
        earned = sum(float(question.get("mark") or 0) for question in others)
        worth = sum(float(question["maxmark"]) for question in others)
        unmarked = any(question.get("state") == "needsgrading" for question in others)
        return Work(
            user_id,
            responses,
            attempt | {"items": slots},
            (earned, worth),
            hold=_UNMARKED if unmarked else None,
            address=f"{self._service.site}/mod/quiz/review.php?attempt={attempt['id']}",
        )
