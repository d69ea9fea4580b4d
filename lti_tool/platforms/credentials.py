"""What lets the tool at an LMS's own API: Moodle's service token, or Canvas's API key and a teacher's consent."""

from contextlib import suppress
from functools import partial
from threading import Lock

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from lti_tool.db.courses import Course, Person
from lti_tool.db.database import get_or_create
from lti_tool.db.platforms import Grant, Platform, ToolKey
from lti_tool.lms.ags import AgsGradebook
from lti_tool.lms.errors import ConsentNeeded, LmsError
from lti_tool.lms.families import ags_for, family_for_credentials
from lti_tool.lms.family import Family
from lti_tool.lms.native_api import NO_CONSENT, NOT_SET_UP, Access, ConsentKey, Teacher, Tokens
from lti_tool.lms.sources import Catalogue
from lti_tool.messages import N_, UserError
from lti_tool.runtime.tool import Tool

_SECRET_LOST = N_(
    "The LMS's token or API key was restored from a backup without its secret. "
    "The administrator must enter it again with “groupgrade platform secret %(id)s”."
)


def set_secret(tool: Tool, platform: Platform, secret: str | None, api_client_id: str | None = None) -> None:
    """With a client id it is a Canvas API key's secret, and without one a Moodle service token."""
    platform.encrypted_secret = secret and tool.vault.encrypt(secret)
    platform.api_client_id = api_client_id


def are_stored(platform: Platform) -> bool:
    return bool(platform.encrypted_secret or platform.api_client_id)


def family_of(platform: Platform) -> Family:
    """The family whose API the platform's credentials open."""
    return family_for_credentials(platform.api_client_id)


def access_to(tool: Tool, platform: Platform) -> Access:
    return Access(
        connection=tool.connection(platform),
        secret=partial(_secret, tool, platform),
        api_key_id=platform.api_client_id,
        redirect_url=f"{tool.settings.base_url}/lti/consent",
    )


def consent_key(tool: Tool, platform: Platform) -> ConsentKey:
    return family_of(platform).consent_key(access_to(tool, platform))


def tells_groups(platform: Platform) -> bool:
    """Whether whom staff may see comes from the API alone, and not with each launch."""
    return are_stored(platform) and not family_of(platform).launch_names_limits


def starts_with_picker(platform: Platform) -> bool:
    """Whether a new activity first offers to pull, because the LMS has no other place for that."""
    return are_stored(platform) and not family_of(platform).places_picker


def needs_consent(db: Session, platform: Platform, person: Person) -> bool:
    return family_of(platform).needs_consent and _grant(db, platform, person) is None


def accept_consent(tool: Tool, db: Session, person: Person, code: str) -> None:
    platform = db.get_one(Course, person.course_id).platform
    access, refresh = map(tool.vault.encrypt, consent_key(tool, platform).redeem(code, person.api_id))
    tokens = {"encrypted_access_token": access, "encrypted_refresh_token": refresh}
    grant = get_or_create(db, Grant, tokens, platform_id=platform.id, lms_id=person.lms_id)
    grant.encrypted_access_token = access
    grant.encrypted_refresh_token = refresh


def drop_unreadable(tool: Tool) -> bool:
    """Delete the signing keys and consents that another secret encrypted, and tell whether there were any.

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

    def consent() -> Tokens:
        grant = _grant(db, platform, person)
        if grant is None:
            raise ConsentNeeded(NO_CONSENT)
        return _StoredTokens(tool, consent_key(tool, platform), grant)

    teacher = Teacher(course.lms_id, person.lms_id, course.native_id, person.native_id)
    return family_of(platform).catalogue(access_to(tool, platform), teacher, consent)


def open_column(tool: Tool, course: Course, url: str) -> AgsGradebook:
    """A gradebook column of the tool's, which also reads through the LMS's own API where that is set up."""
    platform = course.platform
    column = ags_for(platform.family)(tool.connection(platform), url)
    if are_stored(platform):
        # A token that cannot be opened is no reason to hold back grades that do not need it.
        with suppress(UserError):
            column.use_native_api(access_to(tool, platform), course.lms_id)
    return column


class _StoredTokens:
    """Workers share a grant, and renewing its access token ends the one before."""

    def __init__(self, tool: Tool, key: ConsentKey, grant: Grant) -> None:
        self._tool = tool
        self._key = key
        self._id = grant.id
        self._renewing = Lock()
        self._token = tool.vault.decrypt(grant.encrypted_access_token)

    def current(self) -> str:
        return self._token

    def renew(self, rejected: str) -> None:
        vault = self._tool.vault
        with self._renewing, self._tool.session() as db:
            grant = db.get(Grant, self._id)
            if grant is None:
                raise ConsentNeeded(NO_CONSENT)
            if (stored := vault.decrypt(grant.encrypted_access_token)) != rejected:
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
