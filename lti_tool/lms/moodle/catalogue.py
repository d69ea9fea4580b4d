"""A Moodle course's assignments and quizzes.

The service token opens every course, so this is where its use is narrowed to one course and one person's rights.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from html import unescape
from typing import Any

from lti_tool.lms.claims import Member
from lti_tool.lms.errors import LmsError
from lti_tool.lms.moodle.assignment import Assignment, enabled
from lti_tool.lms.moodle.quiz import Quiz
from lti_tool.lms.moodle.service import NO_RIGHTS, Service
from lti_tool.lms.sources import ASSIGNMENT, GONE, QUIZ, Offer, Rights, Source

#: Moodle's `SEPARATEGROUPS`, a group mode.
_SEPARATE_GROUPS = 1
_GRADING = {ASSIGNMENT: "mod/assign:grade", QUIZ: "mod/quiz:grade"}
_ALL_GROUPS = "moodle/site:accessallgroups"
_ALLOCATING = "mod/assign:manageallocations"


class MoodleCatalogue:
    def __init__(self, service: Service, course_id: str, user_id: str) -> None:
        self._service = service
        self._course_id = course_id
        self._user_id = user_id
        self._enrolled_ids = cache(self._list_ids)

    def offers(self) -> list[Offer]:
        return [
            Offer(key, kind, unescape(record["name"]))
            for kind, records in ((ASSIGNMENT, self._assignments), (QUIZ, self._quizzes))
            for key, record in records.items()
        ]

    def rights(self, pulled: Sequence[str]) -> Rights:
        offered = [*self._assignments, *self._quizzes]
        allowed = {key: self._allowed(key, pulled=key in pulled) for key in offered}
        limits = {key: self._members(allowed[key]) for key in pulled if key in allowed}
        unlisted = [key for key in pulled if key not in allowed and self._may(_GRADING[key.partition("-")[0]])]
        if unlisted and self._may(_ALL_GROUPS) and self._may(_ALLOCATING):
            limits |= dict.fromkeys(unlisted)
            unlisted = []
        # An External tool activity has no group mode. There she sees those whom her limits elsewhere let her see.
        narrowed = [students for students in allowed.values() if students is not None]
        in_the_course = self._members(set().union(*narrowed)) if narrowed else None
        grades = any(self._may(capability) for capability in _GRADING.values())
        return Rights(grades, list(limits), in_the_course, limits, unlisted)

    def open(self, key: str) -> Source:
        if key.startswith(QUIZ):
            if key in self._quizzes:
                return Quiz(self._service, self._course_id, self._quizzes[key])
        elif record := self._assignments.get(key):
            may_release = not record["markingworkflow"] or self._may("mod/assign:releasegrades")
            return Assignment(self._service, self._course_id, record, may_release)
        raise LmsError(GONE)

    @cached_property
    def _assignments(self) -> dict[str, dict[str, Any]]:
        if not self._may(_GRADING[ASSIGNMENT]):
            return {}
        function = "mod_assign_get_assignments"
        courses = self._service.call(function, courseids=[self._course_id], includenotenrolledcourses=1)["courses"]
        if not courses:
            raise LmsError(NO_RIGHTS, function=function)
        return {
            f"{ASSIGNMENT}-{record['id']}": record
            for record in courses[0]["assignments"]
            if enabled(record, "assignsubmission", "onlinetext")
        }

    @cached_property
    def _quizzes(self) -> dict[str, dict[str, Any]]:
        if not self._may(_GRADING[QUIZ]):
            return {}
        quizzes = self._service.call("mod_quiz_get_quizzes_by_courses", courseids=[self._course_id])["quizzes"]
        return {f"{QUIZ}-{record['id']}": record for record in quizzes}

    def _may(self, capability: str) -> bool:
        return self._user_id in self._enrolled_ids(withcapability=capability)

    def _list_ids(self, **filters: object) -> set[str]:
        return {member.lms_id for member in self._service.enrolled(self._course_id, **filters)}

    @cached_property
    def _everyone(self) -> list[Member]:
        return self._service.enrolled(self._course_id)

    def _members(self, user_ids: set[str] | None) -> list[Member] | None:
        return None if user_ids is None else [member for member in self._everyone if member.lms_id in user_ids]

    def _allowed(self, key: str, *, pulled: bool) -> set[str] | None:
        """Separate groups show how the course is run. An allocation counts once its assignment is graded here."""
        found = (self._her_groups(key), self._allocated(key) if pulled else None)
        limits = [limit for limit in found if limit is not None]
        return set.intersection(*limits) if limits else None

    def _her_groups(self, key: str) -> set[str] | None:
        if self._may(_ALL_GROUPS):
            return None
        module = self._quizzes[key]["coursemodule"] if key.startswith(QUIZ) else self._assignments[key]["cmid"]
        if self._service.call("core_group_get_activity_groupmode", cmid=module)["groupmode"] != _SEPARATE_GROUPS:
            return None
        allowed = self._service.call("core_group_get_activity_allowed_groups", cmid=module, userid=self._user_id)
        if allowed["canaccessallgroups"]:
            return None
        return {user_id for group in allowed["groups"] for user_id in self._enrolled_ids(groupid=group["id"])}

    def _allocated(self, key: str) -> set[str] | None:
        record = self._assignments.get(key, {})
        allocating = record.get("markingworkflow") and record.get("markingallocation")
        if not allocating or self._may(_ALLOCATING):
            return None
        found = self._service.call("mod_assign_get_user_flags", assignmentids=[record["id"]])["assignments"]
        flags = found[0]["userflags"] if found else []
        return {str(flag["userid"]) for flag in flags if str(flag["allocatedmarker"]) == self._user_id}
