"""A Moodle Quiz on a site without the plugin. Its answers exist only inside rendered pages."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lti_tool.lms.errors import LmsError, StudentRefused
from lti_tool.lms.gradebook import Gradebook
from lti_tool.lms.moodle.quiz import UNMARKED, Quiz
from lti_tool.lms.moodle.review import mark_of, response_of
from lti_tool.lms.sources import HELD, MARKED, Batch, Description, Work
from lti_tool.messages import N_

_COLUMN = N_(
    "Without groupgrade's plugin, Moodle lets no tool mark a quiz question, so grades go to a new gradebook column. "
    "It holds the whole quiz's grade: your points plus those of the other questions."
)
_PLUGIN_GONE = N_("Moodle no longer has groupgrade's plugin. Pull again to send these grades to a gradebook column.")
_MARKED_BY_HAND = ("mangrright", "mangrpartial", "mangrwrong")
#: Students between two saves of the pull.
_BATCH = 10


class ReviewedQuiz(Quiz):
    def describe(self) -> Description:
        return replace(self._description(_COLUMN), unwritable=True)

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
        raise LmsError(_PLUGIN_GONE)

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

    def _attempts(self, user_id: str) -> list[dict[str, Any]]:
        """Her finished attempts. The first is the one to grade."""
        function = self._service.newest_for("mod_quiz_get_user_attempts")
        listed = self._service.call(function, quizid=self._record["id"], userid=user_id)["attempts"]
        # Moodle also lists attempts that were never submitted, and gives those no grade.
        finished = (attempt for attempt in listed if attempt["state"] == "finished")
        ordered = sorted(finished, key=lambda attempt: attempt["attempt"], reverse=not self._first)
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
        marked = {}
        others = []
        for question in self._service.call("mod_quiz_get_attempt_review", attemptid=attempt["id"])["questions"]:
            if response := response_of(question):
                slot = str(question["slot"])
                item = self._items.recognise(slot, response.item, pulled_as.get(slot), slots.values())
                slots[slot] = item.id
                responses.append(replace(response, item=item))
                if question.get("state") in _MARKED_BY_HAND:
                    marked[response.number] = mark_of(question)
            elif float(question.get("maxmark") or 0):
                others.append(question)
        earned = sum(mark_of(question) for question in others)
        worth = sum(float(question["maxmark"]) for question in others)
        unmarked = any(question.get("state") == "needsgrading" for question in others)
        return Work(
            user_id,
            responses,
            attempt | {"items": slots} | ({MARKED: marked} if marked else {}),
            (earned, worth),
            hold=UNMARKED if unmarked else None,
            address=self._review_page(attempt["id"]),
        )
