"""Reading a verified launch into plain values."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from lti_tool.lms.errors import LaunchRefused
from lti_tool.messages import N_

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
AGS = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
NRPS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"

#: The custom parameter in which a link carries its activity's uuid.
ACTIVITY = "groupgrade_activity"
#: The custom parameter of a link that opens the course's assignments and quizzes.
PICKER = "groupgrade_picker"
#: What each link asks the LMS to fill in. An LMS that lacks a variable sends its name back.
VARIABLES = {
    "canvas_user_id": "$Canvas.user.id",
    "canvas_course_id": "$Canvas.course.id",
    "canvas_assignment_id": "$Canvas.assignment.id",
    "canvas_lock_at": "$Canvas.assignment.lockAt.iso8601",
    "canvas_section_ids": "$Canvas.course.sectionIds",
    "canvas_section_restricted": "$Canvas.course.sectionRestricted",
}
PLACEMENT = "https://www.instructure.com/placement"
#: Stands for the LTI id of someone known only through Canvas's own API, with Canvas's number after it.
PROVISIONAL = "canvas-"
#: The role of someone who builds a course, and does not grade in it.
DESIGNER = "designer"
_ADMINISTRATORS = ("/institution/person#Administrator", "/system/person#Administrator", "/system/person#SysAdmin")


@dataclass(frozen=True)
class Member:
    lms_id: str
    native_id: str | None
    name: str
    email: str
    #: "staff", "student", `DESIGNER`, or None for observers and other guests.
    role: str | None
    #: Canvas's ids of the sections that they are enrolled in, where it has said.
    sections: tuple[str, ...] = ()

    @property
    def api_id(self) -> str:
        return self.native_id or self.lms_id


@dataclass(frozen=True)
class Launch:
    member: Member
    #: Whether the LMS lets this person see only those in her own sections.
    restricted: bool
    #: Whether this person administers the LMS, which gives no right in a course.
    administers: bool
    locale: str
    family: str
    course_id: str
    #: The course's id in the LMS's own API, where it differs.
    native_course_id: str | None
    course_title: str
    roster_url: str | None
    columns_url: str | None
    column_url: str | None
    link_id: str | None
    link_title: str
    custom: dict[str, str]
    locks_at: datetime | None
    #: Set when the teacher is adding an activity.
    deep_link: dict[str, Any] | None
    #: The launch is not for one activity of the tool's, but for the LMS's own assignments and quizzes.
    picking: bool
    #: The key of the assignment or quiz on whose page the tool is shown.
    beside: str | None


def role_of(roles: Iterable[str]) -> str | None:
    """Only course roles count: an institution's Instructor may be a student here. Short names are course roles."""
    held = {role.removeprefix(f"{MEMBERSHIP}#") for role in roles}
    if "Instructor" in held or f"{MEMBERSHIP}/Instructor#TeachingAssistant" in held:
        return "staff"
    if "Learner" in held:
        return "student"
    return DESIGNER if "ContentDeveloper" in held else None


def custom_of(claims: dict[str, Any]) -> dict[str, str]:
    values = claims.get(LTI + "custom") or {}
    return {name: str(value) for name, value in values.items() if value and not str(value).startswith("$")}


def member_of(lms_id: object, person: dict[str, Any], roles: Iterable[str], custom: dict[str, str]) -> Member:
    name = person.get("name") or " ".join(filter(None, (person.get("given_name"), person.get("family_name"))))
    sections = tuple(re.findall(r"\d+", custom.get("canvas_section_ids", "")))
    return Member(str(lms_id), custom.get("canvas_user_id"), name, person.get("email") or "", role_of(roles), sections)


def time_of(text: str | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def read_launch(claims: dict[str, Any]) -> Launch:
    def part(name: str) -> dict[str, Any]:
        return claims.get(name) or {}

    context = part(LTI + "context")
    link = part(LTI + "resource_link")
    custom = custom_of(claims)
    if not context.get("id"):
        raise LaunchRefused(N_("groupgrade works inside a course. Open it from one."))
    adding = claims[LTI + "message_type"] == "LtiDeepLinkingRequest"
    placement = claims.get(PLACEMENT)
    return Launch(
        member=member_of(claims["sub"], claims, claims[LTI + "roles"], custom),
        restricted=custom.get("canvas_section_restricted", "").lower() == "true",
        administers=any(role.endswith(_ADMINISTRATORS) for role in claims[LTI + "roles"]),
        locale=part(LTI + "launch_presentation").get("locale") or claims.get("locale") or "en",
        family=(part(LTI + "tool_platform").get("product_family_code") or "").lower(),
        course_id=str(context["id"]),
        native_course_id=custom.get("canvas_course_id"),
        course_title=context.get("title") or "",
        roster_url=part(NRPS).get("context_memberships_url"),
        columns_url=part(AGS).get("lineitems"),
        column_url=part(AGS).get("lineitem"),
        link_id=None if adding else str(link["id"]),
        link_title=link.get("title") or part(DEEP_LINKING).get("title") or "",
        custom=custom,
        locks_at=time_of(custom.get("canvas_lock_at")),
        deep_link={"settings": part(DEEP_LINKING), "deployment_id": claims[LTI + "deployment_id"]} if adding else None,
        picking=PICKER in custom or placement in ("course_navigation", "assignment_view"),
        beside=custom.get("canvas_assignment_id") if placement == "assignment_view" else None,
    )
