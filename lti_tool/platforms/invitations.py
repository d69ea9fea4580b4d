"""Single-use links with which an LMS administrator registers the tool."""

import secrets
from collections.abc import Sequence
from datetime import timedelta
from hashlib import sha256

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lti_tool.db.base import now
from lti_tool.db.database import update_if
from lti_tool.db.platforms import Invitation, Platform
from lti_tool.lms.dynamic_registration import register
from lti_tool.lms.registration import check_address, origin
from lti_tool.messages import N_, UserError
from lti_tool.platforms import registry
from lti_tool.runtime.registrations import registration_of
from lti_tool.settings import Settings

LIFETIME = timedelta(days=7)
_SPENT = N_("This registration link has been used or has expired. Make another with “groupgrade platform invite”.")


def invite(db: Session, settings: Settings, sites: Sequence[str]) -> str:
    for site in sites:
        check_address(site)
    code = secrets.token_urlsafe(24)
    db.execute(delete(Invitation).where(Invitation.expires_at < now()))
    db.add(Invitation(digest=_digest(code), expires_at=now() + LIFETIME, sites=[origin(site) for site in sites]))
    return f"{settings.base_url}/lti/register/{code}"


def find(db: Session, code: str) -> Invitation:
    invitation = db.scalar(select(Invitation).where(Invitation.digest == _digest(code), Invitation.expires_at > now()))
    if invitation is None:
        raise UserError(_SPENT)
    return invitation


def accept(db: Session, settings: Settings, invitation: Invitation, configuration_url: str, token: str) -> Platform:
    """Register with the LMS. Only success spends the link."""
    registration, family = register(settings.base_url, configuration_url, token, invitation.sites, settings.lms_timeout)
    if not update_if(db, delete(Invitation).filter_by(id=invitation.id)):
        raise UserError(_SPENT)
    # Moodle can register anew under the same client id. That must not let a link's holder move a platform.
    if known := db.scalar(select(Platform).filter_by(issuer=registration.issuer, client_id=registration.client_id)):
        if known.jwks_url != registration.jwks_url:
            raise UserError(N_("An LMS with this issuer and client id is already registered."))
        registration = registration_of(known)
    platform = registry.add(db, registration)
    platform.family = family
    return platform


def _digest(code: str) -> str:
    return sha256(code.encode()).hexdigest()
