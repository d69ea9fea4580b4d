"""A Moodle course's assignments and quizzes.

The service token opens every course, so this is where its use is narrowed to one course and one person's rights.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from html import unescape
from typing import Any, NamedTuple

from lti_tool.lms.claims import Member
from lti_tool.lms.errors import LmsError
from lti_tool.lms.moodle.assignment import Assignment, enabled, handed_in
from lti_tool.lms.moodle.plugin_quiz import PluginQuiz
from lti_tool.lms.moodle.reviewed_quiz import ReviewedQuiz
from lti_tool.lms.moodle.rights import CourseGrader, Grader, PluginGrader, UnknownAllocation
from lti_tool.lms.moodle.service import NO_RIGHTS, MissingField, Service
from lti_tool.lms.sources import ASSIGNMENT, GONE, QUIZ, Offer, Rights, Source


class _Listed(NamedTuple):
    """An activity that she may grade, and whom she may grade there. None stands for everyone."""

    offer: Offer
    group_mates: set[str] | None = None
    allocated: set[str] | None = None

    def allowed(self, *, pulled: bool) -> set[str] | None:
        """Separate groups show how the course is run. An allocation counts once its assignment is graded here."""
        found = (self.group_mates, self.allocated if pulled else None)
        limits = [limit for limit in found if limit is not None]
        return set.intersection(*limits) if limits else None


class MoodleCatalogue:
    def __init__(self, service: Service, course_id: str, user_id: str) -> None:
        self._service = service
        self._course_id = course_id
        self._user_id = user_id

    def offers(self) -> list[Offer]:
        gradable = [key for key, listed in self._listed.items() if not listed.offer.refusal]
        counts = handed_in(self._service, {key: self._assignments[key] for key in gradable if key in self._assignments})
        return [replace(listed.offer, handed_in=counts.get(key)) for key, listed in self._listed.items()]

    def rights(self, pulled: Sequence[str]) -> Rights:
        grader = self._grader
        gradable = {key: listed for key, listed in self._listed.items() if not listed.offer.refusal}
        allowed = {key: listed.allowed(pulled=key in pulled) for key, listed in gradable.items()}
        limits = {key: self._members(allowed[key]) for key in pulled if key in allowed}
        in_moodle = self._assignments.keys() | self._quizzes.keys()
        unlisted = [key for key in pulled if key not in in_moodle and grader.grades(key.partition("-")[0])]
        if unlisted and grader.is_unlimited():
            limits |= dict.fromkeys(unlisted)
            unlisted = []
        # An External tool activity has no group mode. There she sees those whom her limits elsewhere let her see.
        narrowed = [students for students in allowed.values() if students is not None]
        in_the_course = self._members(set().union(*narrowed)) if narrowed else None
        grades = grader.grades(ASSIGNMENT) or grader.grades(QUIZ)
        return Rights(grades, list(limits), in_the_course, limits, unlisted)

    def open(self, key: str) -> Source:
        is_quiz = key.startswith(QUIZ)
        record = (self._quizzes if is_quiz else self._assignments).get(key)
        if record is None or not self._grader.may_grade(_module_of(record)):
            raise LmsError(GONE)
        if is_quiz:
            kind = PluginQuiz if self._service.has_plugin else ReviewedQuiz
            return kind(self._service, self._course_id, record)
        may_release = not record["markingworkflow"] or self._grader.may_release(record["cmid"])
        return Assignment(self._service, self._course_id, record, may_release)

    @cached_property
    def _grader(self) -> Grader:
        kind = PluginGrader if self._service.has_plugin else CourseGrader
        return kind(self._service, self._course_id, self._user_id)

    @cached_property
    def _listed(self) -> dict[str, _Listed]:
        records = self._assignments | self._quizzes
        listed = {}
        for key, record in records.items():
            bare = Offer(key, key.partition("-")[0], unescape(record.get("name", key)))
            try:
                if self._grader.may_grade(_module_of(record)):
                    listed[key] = self._look_up(bare, record)
            except (MissingField, UnknownAllocation) as error:
                listed[key] = _Listed(replace(bare, refusal=error.message))
        return listed

    def _look_up(self, bare: Offer, record: dict[str, Any]) -> _Listed:
        module = _module_of(record)
        closes = record.get("duedate") or record.get("timeclose")
        due = datetime.fromtimestamp(closes, UTC).isoformat() if closes else None
        offer = replace(bare, place=self._grader.section_of(module), due=due)
        allocated = self._grader.allocated(record) if bare.kind == ASSIGNMENT else None
        return _Listed(offer, self._grader.group_mates(module), allocated)

    @cached_property
    def _assignments(self) -> dict[str, dict[str, Any]]:
        if not self._grader.grades(ASSIGNMENT):
            return {}
        function = "mod_assign_get_assignments"
        courses = self._service.call(function, courseids=[self._course_id], includenotenrolledcourses=1)["courses"]
        if not courses:
            raise LmsError(NO_RIGHTS, function=function)
        # One that does not say how it is handed in stays on the list, to be refused with the reason.
        return {
            f"{ASSIGNMENT}-{record['id']}": record
            for record in courses[0]["assignments"]
            if "configs" not in record or enabled(record, "assignsubmission", "onlinetext")
        }

    @cached_property
    def _quizzes(self) -> dict[str, dict[str, Any]]:
        if not self._grader.grades(QUIZ):
            return {}
        quizzes = self._service.call("mod_quiz_get_quizzes_by_courses", courseids=[self._course_id])["quizzes"]
        return {f"{QUIZ}-{record['id']}": record for record in quizzes}

    @cached_property
    def _everyone(self) -> list[Member]:
        return self._service.enrolled(self._course_id)

    def _members(self, user_ids: set[str] | None) -> list[Member] | None:
        return None if user_ids is None else [member for member in self._everyone if member.lms_id in user_ids]


def _module_of(record: dict[str, Any]) -> int:
    return int(record.get("coursemodule") or record["cmid"])
