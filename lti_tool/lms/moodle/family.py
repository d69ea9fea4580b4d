"""How Moodle differs from an LMS that the tool does not know."""

from collections.abc import Callable
from datetime import datetime

from lti_tool.lms.family import Family
from lti_tool.lms.moodle.ags import MoodleAgs
from lti_tool.lms.moodle.catalogue import MoodleCatalogue
from lti_tool.lms.moodle.service import Service
from lti_tool.lms.native_api import Access, Teacher, Tokens
from lti_tool.lms.sources import Catalogue


class Moodle(Family):
    ags = MoodleAgs
    activates_tools = True
    exports_student_analysis = False
    imports_worksheet = True
    credentials_name = "service token and its functions"

    def check_credentials(self, access: Access) -> str | None:
        missing = Service(access.connection, access.secret()).missing_functions()
        return f"Add these functions to the external service in Moodle: {', '.join(missing)}." if missing else None

    def credentials_expiry(self, access: Access) -> datetime | None:
        return Service(access.connection, access.secret()).token_expiry()

    def catalogue(self, access: Access, teacher: Teacher, consent: Callable[[], Tokens]) -> Catalogue:
        service = Service(access.connection, access.secret(), teacher.user_id)
        return MoodleCatalogue(service, teacher.course_id, teacher.user_id)
