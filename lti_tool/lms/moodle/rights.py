"""What Moodle lets one person grade in a course: pieced together from its own services, or as the plugin tells it."""

from functools import cache, cached_property
from html import unescape
from typing import Any, Protocol

from lti_tool.lms.errors import LmsError
from lti_tool.lms.moodle.service import Service
from lti_tool.lms.sources import ASSIGNMENT, QUIZ
from lti_tool.messages import N_

#: Moodle's `SEPARATEGROUPS`, a group mode.
_SEPARATE_GROUPS = 1
_GRADING = {ASSIGNMENT: "mod/assign:grade", QUIZ: "mod/quiz:grade"}
_ALL_GROUPS = "moodle/site:accessallgroups"
_ALLOCATING = "mod/assign:manageallocations"


class UnknownAllocation(LmsError):
    """From 5.2, no service of Moodle's own says whom a marker was allocated."""


class Grader(Protocol):
    """Activities go by their course module's id, and students by their user id. None stands for every student."""

    def grades(self, kind: str) -> bool:
        """Whether she may grade some activities of this kind."""

    def is_unlimited(self) -> bool:
        """Whether neither groups nor allocations limit her in the course."""

    def may_grade(self, module: int) -> bool:
        """For an activity of a kind that she `grades`."""

    def may_release(self, module: int) -> bool: ...

    def group_mates(self, module: int) -> set[str] | None: ...

    def allocated(self, assignment: dict[str, Any]) -> set[str] | None: ...

    def section_of(self, module: int) -> str:
        """Its name, or nothing where asking would take a request."""


class CourseGrader:
    """Moodle's own services tell capabilities only for a whole course."""

    def __init__(self, service: Service, course_id: str, user_id: str) -> None:
        self._service = service
        self._course_id = course_id
        self._user_id = user_id
        self._enrolled_ids = cache(self._list_ids)

    def grades(self, kind: str) -> bool:
        return self._may(_GRADING[kind])

    def is_unlimited(self) -> bool:
        return self._may(_ALL_GROUPS) and self._may(_ALLOCATING)

    def may_grade(self, module: int) -> bool:
        return True

    def may_release(self, module: int) -> bool:
        return self._may("mod/assign:releasegrades")

    def group_mates(self, module: int) -> set[str] | None:
        if self._may(_ALL_GROUPS):
            return None
        if self._service.call("core_group_get_activity_groupmode", cmid=module)["groupmode"] != _SEPARATE_GROUPS:
            return None
        allowed = self._service.call("core_group_get_activity_allowed_groups", cmid=module, userid=self._user_id)
        if allowed["canaccessallgroups"]:
            return None
        return {user_id for group in allowed["groups"] for user_id in self._enrolled_ids(groupid=group["id"])}

    def allocated(self, assignment: dict[str, Any]) -> set[str] | None:
        allocating = assignment["markingworkflow"] and assignment["markingallocation"]
        if not allocating or self._may(_ALLOCATING):
            return None
        found = self._service.call("mod_assign_get_user_flags", assignmentids=[assignment["id"]])["assignments"]
        flags = found[0]["userflags"] if found else []
        if not all("allocatedmarker" in flag for flag in flags):
            raise UnknownAllocation(
                N_(
                    "This Moodle does not say whose work you were allocated. "
                    "It will once its administrator has installed groupgrade's plugin."
                )
            )
        return {str(flag["userid"]) for flag in flags if str(flag["allocatedmarker"]) == self._user_id}

    def section_of(self, module: int) -> str:
        return ""

    def _may(self, capability: str) -> bool:
        return self._user_id in self._enrolled_ids(withcapability=capability)

    def _list_ids(self, **filters: object) -> set[str]:
        return {member.lms_id for member in self._service.enrolled(self._course_id, **filters)}


class PluginGrader:
    """The plugin tells it all in one reply, with the overrides on single activities."""

    def __init__(self, service: Service, course_id: str, user_id: str) -> None:
        self._service = service
        self._course_id = course_id
        self._user_id = user_id

    def grades(self, kind: str) -> bool:
        return bool(self._rights["grades"])

    def is_unlimited(self) -> bool:
        return bool(self._rights["unlimited"])

    def may_grade(self, module: int) -> bool:
        return module in self._activities

    def may_release(self, module: int) -> bool:
        return bool(self._activities[module]["mayrelease"])

    def group_mates(self, module: int) -> set[str] | None:
        return self._limit(module, "groupmates")

    def allocated(self, assignment: dict[str, Any]) -> set[str] | None:
        return self._limit(assignment["cmid"], "allocated")

    def section_of(self, module: int) -> str:
        return unescape(self._activities[module]["section"])

    def _limit(self, module: int, name: str) -> set[str] | None:
        user_ids = self._activities[module].get(name)
        return None if user_ids is None else set(map(str, user_ids))

    @cached_property
    def _rights(self) -> Any:
        return self._service.call("local_groupgrade_get_rights", courseid=self._course_id, graderid=self._user_id)

    @cached_property
    def _activities(self) -> dict[int, dict[str, Any]]:
        return {activity["cmid"]: activity for activity in self._rights["activities"]}
