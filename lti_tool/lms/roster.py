"""A course's members, through the Names and Role Provisioning Services."""

from collections.abc import Iterator

from lti_tool.lms.claims import MEMBERSHIP, Member, custom_of, member_of
from lti_tool.lms.connection import Connection
from lti_tool.lms.families import family_named

SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"


def active_members(connection: Connection, family: str, url: str, course_id: str) -> Iterator[Member]:
    """Canvas takes the course's LTI id for a link. An activity's would leave out those whom it is not assigned to."""
    by_link = family_named(family).roster_needs_link
    return _members(connection, url, {"rlid": course_id} if by_link else {})


def possible_staff(connection: Connection, family: str, url: str) -> Iterator[Member]:
    """A list that has all of the course's staff. Moodle lists a non-editing teacher among the learners."""
    by_role = family_named(family).roster_filters_staff
    return _members(connection, url, {"role": f"{MEMBERSHIP}#Instructor"} if by_role else {})


def _members(connection: Connection, url: str, params: dict[str, str]) -> Iterator[Member]:
    for page in connection.pages(url, SCOPE, MEDIA_TYPE, params):
        for member in page["members"]:
            if member.get("status", "Active") == "Active":
                message = (member.get("message") or [{}])[0]
                yield member_of(member["user_id"], member, member.get("roles", []), custom_of(message))
