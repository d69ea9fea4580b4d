"""The questions that the tool has about an LMS, with the answers for one that it does not know."""

from collections.abc import Callable
from datetime import datetime

from lti_tool.lms.ags import AgsGradebook
from lti_tool.lms.errors import LmsError
from lti_tool.lms.native_api import NOT_SET_UP, Access, ConsentKey, Teacher, Tokens
from lti_tool.lms.sources import Catalogue


class Family:
    """An LMS that speaks LTI and nothing else. Each known one overrides what differs."""

    ags: type[AgsGradebook] = AgsGradebook

    #: Whether the administrator's step after registering is to activate the tool, and not to install it somewhere.
    activates_tools = False
    #: Whether each course or account that installs the tool gets a deployment id of its own.
    deploys_per_course = False

    #: Whether the roster gives the LMS's own user ids only among the custom values of a link.
    roster_needs_link = False
    #: Whether a roster that is asked for instructors has all of the staff.
    roster_filters_staff = False

    #: Whether pulling needs an API key and each teacher's consent, and not one token for the whole site.
    needs_consent = False
    #: Whether a launch says which students a teaching assistant may see. If not, only the LMS's own API does.
    launch_names_limits = False
    #: Whether the LMS has a place of its own for the picker. If not, a new activity opens with it.
    places_picker = False

    #: Which exports a teacher is told how to download. With an unknown LMS she is told of all.
    exports_responses_and_worksheets = True
    exports_student_analysis = True
    #: Which files of grades the LMS takes.
    imports_worksheet = False
    imports_gradebook_csv = False

    #: What `groupgrade doctor` calls the credentials.
    credentials_name = "credentials"

    def check_credentials(self, access: Access) -> str | None:
        """What the administrator must mend, if anything. That may also be raised as an `LmsError`."""
        raise LmsError(NOT_SET_UP)

    def credentials_expiry(self, access: Access) -> datetime | None:
        """When they stop working, where the LMS says so."""
        return None

    def credentials_advice(self, access: Access) -> list[str]:
        """What the tool does without, though the administrator could allow it."""
        return []

    def consent_key(self, access: Access) -> ConsentKey:
        raise LmsError(NOT_SET_UP)

    def catalogue(self, access: Access, teacher: Teacher, consent: Callable[[], Tokens]) -> Catalogue:
        """Her course, with her rights. `consent` raises `ConsentNeeded` if she has given none."""
        raise LmsError(NOT_SET_UP)
