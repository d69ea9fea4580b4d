"""A Canvas course's text assignments and quizzes. Each is known by the id of its assignment."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from lti_tool.lms.canvas.api import Api
from lti_tool.lms.canvas.assignment import Assignment
from lti_tool.lms.canvas.classic_quiz import ClassicQuiz
from lti_tool.lms.canvas.new_quiz import NewQuiz
from lti_tool.lms.claims import Member
from lti_tool.lms.errors import LmsError
from lti_tool.lms.sources import ASSIGNMENT, GONE, QUIZ, Offer, Rights, Source


class CanvasCatalogue:
    def __init__(self, api: Api, user_id: str) -> None:
        self._api = api
        self._user_id = user_id

    def offers(self) -> list[Offer]:
        if not self._may_grade:
            return []
        return [
            Offer(
                str(record["id"]),
                ASSIGNMENT if reader is Assignment else QUIZ,
                record["name"],
                due=record.get("due_at"),
            )
            for record in self._api.rows(f"{self._api.course}/assignments", {})
            if record["published"] and (reader := _reader(record))
        ]

    def rights(self, pulled: Sequence[str]) -> Rights:
        """They hold for the whole course, so also for an assignment that has been deleted."""
        return Rights(self._may_grade, pulled if self._may_grade else (), self._in_her_sections())

    @cached_property
    def _may_grade(self) -> bool:
        rights = self._api.call("GET", f"{self._api.course}/permissions", params={"permissions[]": "manage_grades"})
        return bool(rights.get("manage_grades"))

    def _in_her_sections(self) -> list[Member] | None:
        query = {"user_id": self._user_id, "state[]": "current_and_concluded"}
        hers = self._api.rows(f"{self._api.course}/enrollments", query)
        ever = [row for row in hers if row["type"] in ("TeacherEnrollment", "TaEnrollment")]
        # A concluded course has no active enrolment, and her limits stay as they were.
        teaching = [row for row in ever if row["enrollment_state"] == "active"] or ever
        # Someone who may grade without being enrolled is an administrator.
        if not teaching or not all(row["limit_privileges_to_course_section"] for row in teaching):
            return None
        return self._api.students({row["course_section_id"] for row in teaching})

    def open(self, key: str) -> Source:
        record = self._api.call("GET", f"{self._api.course}/assignments/{key}")
        if reader := _reader(record):
            return reader(self._api, record)
        raise LmsError(GONE)


def _reader(record: dict[str, Any]) -> type[Assignment] | None:
    if record.get("is_quiz_lti_assignment"):
        return NewQuiz
    if record.get("quiz_id"):
        # An anonymous survey's answers are not given out.
        return None if record.get("anonymous_submissions") else ClassicQuiz
    return Assignment if "online_text_entry" in record["submission_types"] else None
