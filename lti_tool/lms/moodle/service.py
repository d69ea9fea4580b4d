"""Moodle's web services, which answer 200 whatever happens."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from lti_tool.lms.claims import Member
from lti_tool.lms.connection import Connection, json_of, refusal
from lti_tool.lms.errors import LmsError, StudentRefused, TransientError
from lti_tool.lms.sources import GONE
from lti_tool.messages import N_

#: All that the tool needs of a site without the plugin.
FUNCTIONS = (
    "core_webservice_get_site_info",
    "core_course_get_course_module",
    "core_enrol_get_enrolled_users",
    "core_group_get_activity_allowed_groups",
    "core_group_get_activity_groupmode",
    "gradereport_user_get_grade_items",
    "mod_assign_get_assignments",
    "mod_assign_get_grades",
    "mod_assign_get_submission_status",
    "mod_assign_get_submissions",
    "mod_assign_get_user_flags",
    "mod_assign_list_participants",
    "mod_assign_save_grade",
    "mod_quiz_get_attempt_review",
    "mod_quiz_get_quizzes_by_courses",
    "mod_quiz_get_user_attempts",
)
#: Each function of the plugin's, with those that it takes the place of.
PLUGIN_FUNCTIONS = {
    "local_groupgrade_get_attempts": ("mod_quiz_get_attempt_review", "mod_quiz_get_user_attempts"),
    "local_groupgrade_get_members": ("core_enrol_get_enrolled_users",),
    "local_groupgrade_get_rights": ("core_group_get_activity_allowed_groups", "core_group_get_activity_groupmode"),
    "local_groupgrade_get_token_expiry": (),
    "local_groupgrade_mark_attempts": (),
    "local_groupgrade_save_grade": ("mod_assign_save_grade",),
}
#: Functions that Moodle 5.0 deprecated, with their successors.
SUCCESSORS = {"mod_quiz_get_user_attempts": "mod_quiz_get_user_quiz_attempts"}
FIXED = N_(
    "The grade is overridden or locked in Moodle's gradebook. In the grader report, choose “Edit grade” on the "
    "student's cell and untick “Overridden” and “Locked”. Then retry."
)
OUT_OF_REACH = N_("Moodle does not let you grade this student. A colleague who may can retry.")
NO_RIGHTS = N_("Moodle's service user lacks a permission for %(function)s. Ask the administrator to check its role.")
#: Members in one reply. Moodle looks each one up, so a whole large course would time out.
_PAGE = 500
_TRANSIENT = ("dmlreadexception", "dmlwriteexception", "dbconnectionfailed", "sitemaintenance", "locktimeout")
_NOT_PERMITTED = ("nopermissions", "nopermission", "requireloginerror", "errorcoursecontextnotvalid", "accessdenied")
_NO_SUCH_USER = ("invaliduser", "userdeleted", "suspended", "usernotconfirmed")


class Unreportable(LmsError):
    """Moodle's reply failed Moodle's own check, as the grade report's does if any item has "&" in its name."""


class MissingField(LmsError):
    """A reply lacks what the tool reads from it, as when a newer Moodle has dropped a field."""


class Record(dict[str, Any]):
    """An object in a reply."""

    def __missing__(self, field: str) -> Any:
        raise MissingField(
            N_("Moodle's reply has no “%(field)s”. This version of Moodle may need a newer groupgrade."), field=field
        )


class Service:
    def __init__(self, connection: Connection, token: str, grader_id: str | None = None) -> None:
        """With the plugin, grades are written with the rights of `grader_id`, and in her name."""
        self._connection = connection
        self._token = token
        self.grader_id = grader_id
        self.site = connection.registration.issuer
        self._url = f"{self.site}/webservice/rest/server.php"

    def call(self, function: str, **arguments: Any) -> Any:
        function, arguments = self.routed(function, arguments)
        # In English, because marks come back formatted. The token is in the body, where no log keeps it.
        form = {"wstoken": self._token, "wsfunction": function, "moodlewsrestformat": "json"}
        form |= {"moodlewssettinglang": "en"} | dict(_fields("", arguments))
        reply = self._connection.send("POST", self._url, data=form)
        if reply.status_code >= 300:
            raise refusal(reply)
        body = json_of(reply, object_hook=Record)
        if isinstance(body, dict) and "exception" in body:
            raise error_of(function, body.get("errorcode", ""))
        return body

    def routed(self, function: str, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """The call to make for this one. Moodle's own function would name the service's user as the grader."""
        if function == "mod_assign_save_grade" and self.has_plugin:
            return "local_groupgrade_save_grade", {"graderid": self.grader_id, "grade": arguments}
        return function, arguments

    def offers(self, function: str) -> bool:
        return function in self._offered

    @property
    def has_plugin(self) -> bool:
        return any(map(self.offers, PLUGIN_FUNCTIONS))

    def newest_for(self, function: str) -> str:
        """Its successor, where the site offers that."""
        successor = SUCCESSORS.get(function, function)
        return successor if self.offers(successor) else function

    @cached_property
    def _offered(self) -> set[str]:
        return {function["name"] for function in self.call("core_webservice_get_site_info")["functions"]}

    def enrolled(self, course_id: str, **options: object) -> list[Member]:
        """The course's active members who pass `withcapability` and, without the plugin, `groupid`."""
        members: list[Member] = []
        while True:
            page = self._page_of_members(course_id, options | {"limitfrom": len(members), "limitnumber": _PAGE})
            members += map(_member, page)
            if len(page) < _PAGE:
                return members

    def missing_functions(self) -> list[str]:
        needed = [self.newest_for(name) for name in FUNCTIONS]
        if self.has_plugin:
            replaced = {name for names in PLUGIN_FUNCTIONS.values() for name in names}
            needed = [*PLUGIN_FUNCTIONS, *(name for name in FUNCTIONS if name not in replaced)]
        return [name for name in needed if not self.offers(name)]

    def token_expiry(self) -> datetime | None:
        """None if it never expires, or if there is no plugin to say."""
        function = "local_groupgrade_get_token_expiry"
        end = self.offers(function) and self.call(function)["validuntil"]
        return datetime.fromtimestamp(end, UTC) if end else None

    def _page_of_members(self, course_id: str, options: dict[str, object]) -> Any:
        if self.has_plugin:
            return self.call("local_groupgrade_get_members", courseid=course_id, **options)
        options = options | {"onlyactive": 1, "userfields": "id,fullname,email"}
        listed = [{"name": name, "value": value} for name, value in options.items()]
        return self.call("core_enrol_get_enrolled_users", courseid=course_id, options=listed)


def _member(user: dict[str, Any]) -> Member:
    return Member(str(user["id"]), None, user.get("fullname", ""), user.get("email", ""), "student")


def _fields(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """PHP's way of nesting in a form."""
    if isinstance(value, dict | list):
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        for key, inner in entries:
            yield from _fields(f"{name}[{key}]" if name else str(key), inner)
    else:
        yield name, str(value)


def error_of(function: str, code: str) -> LmsError:
    # Moodle's own message may quote what was sent, so only its code is passed on.
    if code in _TRANSIENT:
        return TransientError(N_("Moodle is busy or under maintenance (%(code)s)."), code=code)
    if code == "invalidtoken":
        return LmsError(N_("Moodle's service token is wrong or has expired. Ask the administrator for a new one."))
    if code == "accessexception":
        return LmsError(
            N_("Moodle's service token may not call %(function)s, or has expired. Ask the administrator to check it."),
            function=function,
        )
    if code in _NOT_PERMITTED:
        return LmsError(NO_RIGHTS, function=function)
    if code == "maynotgrade":
        return LmsError(GONE)
    if code == "outofreach":
        return StudentRefused(OUT_OF_REACH)
    if code in _NO_SUCH_USER:
        return StudentRefused(N_("This student's Moodle account is suspended or deleted."))
    if code in ("invalidrecord", "invalidcoursemodule"):
        return LmsError(GONE)
    kind = Unreportable if code == "invalidresponse" else LmsError
    return kind(N_("Moodle refused %(function)s (%(code)s)."), function=function, code=code[:60])
