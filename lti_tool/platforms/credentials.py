"""What lets the tool at an LMS's own API: Moodle's service token, or Canvas's API key and a teacher's consent."""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from lti_tool.db.courses import Course, Person
from lti_tool.db.database import get_or_create
from lti_tool.db.platforms import Grant, Platform, ToolKey
from lti_tool.lms.canvas.api import Api
from lti_tool.lms.canvas.catalogue import CanvasCatalogue
from lti_tool.lms.canvas.oauth import NO_CONSENT, ApiKey
from lti_tool.lms.errors import ConsentNeeded, LmsError
from lti_tool.lms.moodle.catalogue import MoodleCatalogue
from lti_tool.lms.moodle.service import Service
from lti_tool.lms.sources import Catalogue
from lti_tool.messages import N_
from lti_tool.runtime.tool import Tool

NOT_SET_UP = N_("Pulling from this LMS is not set up. Its administrator will find the steps in groupgrade's guide.")
_SECRET_LOST = N_(
    "The LMS's token or API key was restored from a backup without its secret. "
    "The administrator must enter it again with “groupgrade platform secret %(id)s”."
)


def set_secret(tool: Tool, platform: Platform, secret: str | None, api_client_id: str | None = None) -> None:
    """With a client id it is a Canvas API key's secret, and without one a Moodle service token."""
    platform.encrypted_secret, platform.api_client_id = secret and tool.vault.encrypt(secret), api_client_id


def moodle_service(tool: Tool, platform: Platform) -> Service:
    return Service(tool.connection(platform), _secret(tool, platform))


def canvas_key(tool: Tool, platform: Platform) -> ApiKey:
    if not platform.api_client_id:
        raise LmsError(NOT_SET_UP)
    redirect_url = f"{tool.settings.base_url}/lti/consent"
    return ApiKey(tool.connection(platform), platform.api_client_id, _secret(tool, platform), redirect_url)


def tells_groups(platform: Platform) -> bool:
    """Whether whom staff may see comes from the API alone, as in Moodle, and not with each launch."""
    return bool(platform.encrypted_secret) and not platform.api_client_id


def needs_consent(db: Session, platform: Platform, person: Person) -> bool:
    return bool(platform.api_client_id) and _grant(db, platform, person) is None


def accept_consent(tool: Tool, db: Session, person: Person, code: str) -> None:
    platform = db.get_one(Course, person.course_id).platform
    access, refresh = map(tool.vault.encrypt, canvas_key(tool, platform).redeem(code, person.api_id))
    tokens = {"encrypted_access_token": access, "encrypted_refresh_token": refresh}
    grant = get_or_create(db, Grant, tokens, platform_id=platform.id, lms_id=person.lms_id)
    grant.encrypted_access_token, grant.encrypted_refresh_token = access, refresh


def drop_unreadable(tool: Tool) -> bool:
    """Delete the signing keys and consents that another secret sealed, and tell whether there were any.

    A platform's token stays until it is entered again, so that `doctor` can name it.
    """
    with tool.session.begin() as db:
        keys = [key for key in db.scalars(select(ToolKey)) if not tool.vault.opens(key.encrypted_private_pem)]
        grants = [grant for grant in db.scalars(select(Grant)) if not tool.vault.opens(grant.encrypted_refresh_token)]
        for row in (*keys, *grants):
            db.delete(row)
    return bool(keys or grants)


def catalogue_for(tool: Tool, db: Session, person: Person) -> Catalogue:
    """Her course, with her rights. Renewing a token writes to the database, so `db` must hold no lock in use."""
    course = db.get_one(Course, person.course_id)
    platform = course.platform
    if not platform.api_client_id:
        return MoodleCatalogue(moodle_service(tool, platform), course.lms_id, person.lms_id)
    if not course.native_id or not person.native_id:
        raise LmsError(N_("Canvas's launch lacks the tool's custom fields. Ask the administrator to add them."))
    grant, key = _grant(db, platform, person), canvas_key(tool, platform)
    if grant is None:
        raise ConsentNeeded(NO_CONSENT)
    api = Api(key.connection, key.site, course.native_id, _StoredTokens(tool, key, grant))
    return CanvasCatalogue(api, person.native_id)


class _StoredTokens:
    """Workers share a grant, and renewing its access token ends the one before."""

    def __init__(self, tool: Tool, key: ApiKey, grant: Grant) -> None:
        self._tool, self._key, self._id = tool, key, grant.id
        self._token = tool.vault.decrypt(grant.encrypted_access_token)

    def current(self) -> str:
        return self._token

    def renew(self) -> None:
        vault = self._tool.vault
        with self._tool.session() as db:
            grant = db.get(Grant, self._id)
            if grant is None:
                raise ConsentNeeded(NO_CONSENT)
            if (stored := vault.decrypt(grant.encrypted_access_token)) != self._token:
                self._token = stored
                return
            same = {"id": self._id, "encrypted_refresh_token": grant.encrypted_refresh_token}
            try:
                self._token = self._key.refresh(vault.decrypt(grant.encrypted_refresh_token))
                db.execute(update(Grant).filter_by(**same).values(encrypted_access_token=vault.encrypt(self._token)))
            except ConsentNeeded:
                db.execute(delete(Grant).filter_by(**same))
                raise
            finally:
                db.commit()


def _secret(tool: Tool, platform: Platform) -> str:
    if platform.removed:
        raise LmsError(N_("This LMS is no longer registered."))
    if not platform.encrypted_secret:
        raise LmsError(NOT_SET_UP)
    if not tool.vault.opens(platform.encrypted_secret):
        raise LmsError(_SECRET_LOST, id=platform.id)
    return tool.vault.decrypt(platform.encrypted_secret)


def _grant(db: Session, platform: Platform, person: Person) -> Grant | None:
    return db.scalar(select(Grant).filter_by(platform_id=platform.id, lms_id=person.lms_id))
