"""How Canvas differs from an LMS that the tool does not know."""

from collections.abc import Callable
from contextlib import suppress

from lti_tool.lms.canvas.ags import CanvasAgs
from lti_tool.lms.canvas.api import Api
from lti_tool.lms.canvas.catalogue import CanvasCatalogue
from lti_tool.lms.canvas.oauth import FURTHER_SCOPES, NEEDED_SCOPES, ApiKey
from lti_tool.lms.errors import ConsentNeeded, LmsError
from lti_tool.lms.family import Family
from lti_tool.lms.native_api import NOT_SET_UP, Access, Teacher, Tokens
from lti_tool.lms.sources import Catalogue
from lti_tool.messages import N_


class Canvas(Family):
    ags = CanvasAgs
    deploys_per_course = True
    roster_needs_link = True
    roster_filters_staff = True
    needs_consent = True
    launch_names_limits = True
    places_picker = True
    exports_responses_and_worksheets = False
    imports_gradebook_csv = True
    credentials_name = "API key"

    def check_credentials(self, access: Access) -> str | None:
        # Canvas looks at the key before the token, so a token that it has never given tests the key alone.
        key = self.consent_key(access)
        with suppress(ConsentNeeded):
            key.refresh("none")
        missing = [scope for scope in key.missing_scopes() if scope in NEEDED_SCOPES]
        return f"Give the key these scopes too: {' '.join(missing)}" if missing else None

    def credentials_advice(self, access: Access) -> list[str]:
        missing = self.consent_key(access).missing_scopes()
        return [f"The API key lacks {scope}, {loss}." for scope, loss in FURTHER_SCOPES.items() if scope in missing]

    def consent_key(self, access: Access) -> ApiKey:
        if not access.api_key_id:
            raise LmsError(NOT_SET_UP)
        return ApiKey(access.connection, access.api_key_id, access.secret(), access.redirect_url)

    def catalogue(self, access: Access, teacher: Teacher, consent: Callable[[], Tokens]) -> Catalogue:
        if not teacher.native_course_id or not teacher.native_user_id:
            raise LmsError(N_("Canvas's launch lacks the tool's custom fields. Ask the administrator to add them."))
        site = self.consent_key(access).site
        api = Api(access.connection, site, teacher.native_course_id, consent())
        return CanvasCatalogue(api, teacher.native_user_id)
