"""A Moodle course's assignments and quizzes.

The service token opens every course, so this is where its use is narrowed to one course and one person's rights.
"""

from collections.abc import Sequence
from functools import cached_property
from html import unescape
from typing import Any

from lti_tool.lms.claims import Member
from lti_tool.lms.errors import LmsError
from lti_tool.lms.moodle.assignment import Assignment, enabled
from lti_tool.lms.moodle.quiz import Quiz
from lti_tool.lms.moodle.service import NO_RIGHTS, Service
from lti_tool.lms.sources import ASSIGNMENT, GONE, QUIZ, Offer, Source

_SEPARATE_GROUPS = 1


class MoodleCatalogue:
    def __init__(self, service: Service, course_id: str, user_id: str) -> None:
        self._service, self._course_id, self._user_id = service, course_id, user_id

    def offers(self) -> list[Offer]:
        return [
            Offer(key, kind, unescape(record["name"]))
            for kind, records in ((ASSIGNMENT, self._assignments), (QUIZ, self._quizzes))
            for key, record in records.items()
        ]

    def reach(self, keys: Sequence[str]) -> list[Member] | None:
        limits = [limit for key in keys for limit in (self._her_groups(key), self._allocated(key)) if limit is not None]
        if not limits:
            return None
        common = set.intersection(*limits)
        return [member for member in self._service.enrolled(self._course_id) if member.lms_id in common]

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
        if not self._may("mod/assign:grade"):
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
        if not self._may("mod/quiz:grade"):
            return {}
        quizzes = self._service.call("mod_quiz_get_quizzes_by_courses", courseids=[self._course_id])["quizzes"]
        return {f"{QUIZ}-{record['id']}": record for record in quizzes}

    def _may(self, capability: str) -> bool:
        holders = self._service.enrolled(self._course_id, withcapability=capability)
        return any(member.lms_id == self._user_id for member in holders)

    def _her_groups(self, key: str) -> set[str] | None:
        module = self._quizzes[key]["coursemodule"] if key.startswith(QUIZ) else self._assignments[key]["cmid"]
        if self._service.call("core_group_get_activity_groupmode", cmid=module)["groupmode"] != _SEPARATE_GROUPS:
            return None
        allowed = self._service.call("core_group_get_activity_allowed_groups", cmid=module, userid=self._user_id)
        if allowed["canaccessallgroups"]:
            return None
        groups = (self._service.enrolled(self._course_id, groupid=group["id"]) for group in allowed["groups"])
        return {member.lms_id for members in groups for member in members}

    def _allocated(self, key: str) -> set[str] | None:
        record = self._assignments.get(key, {})
        allocating = record.get("markingworkflow") and record.get("markingallocation")
        if not allocating or self._may("mod/assign:manageallocations"):
            return None
        found = self._service.call("mod_assign_get_user_flags", assignmentids=[record["id"]])["assignments"]
        flags = found[0]["userflags"] if found else []
        return {str(flag["userid"]) for flag in flags if str(flag["allocatedmarker"]) == self._user_id}
