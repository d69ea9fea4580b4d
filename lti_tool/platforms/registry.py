"""Registering, finding and removing platforms."""

from dataclasses import asdict
from urllib.parse import urlsplit

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.database import get_or_create
from lti_tool.db.platforms import Platform
from lti_tool.lms.errors import LaunchRefused
from lti_tool.lms.registration import Registration, check_address
from lti_tool.messages import N_, UserError


def add(db: Session, registration: Registration) -> Platform:
    """Register a platform, or update the one with this issuer and client id."""
    for url in (registration.auth_url, registration.token_url, registration.jwks_url, *registration.sites):
        check_address(url)
    if urlsplit(registration.auth_url).query:
        raise UserError(N_("The authentication address must have no query string."))
    values = asdict(registration) | {"removed": False}
    platform = get_or_create(db, Platform, values, issuer=registration.issuer, client_id=registration.client_id)
    for name, value in values.items():
        setattr(platform, name, list(value) if isinstance(value, tuple) else value)
    return platform


def find_or_add(db: Session, registration: Registration) -> Platform:
    """One that is registered keeps the sites and addresses that it was given."""
    same = select(Platform).filter_by(removed=False, issuer=registration.issuer, client_id=registration.client_id)
    return db.scalar(same) or add(db, registration)


def active(db: Session) -> list[Platform]:
    return list(db.scalars(select(Platform).filter_by(removed=False).order_by(Platform.id)))


def numbered(db: Session, platform_id: int) -> Platform:
    platform = db.get(Platform, platform_id)
    if platform is None or platform.removed:
        raise UserError(N_("There is no platform %(id)s."), id=platform_id)
    return platform


def remove(db: Session, platform_id: int) -> None:
    numbered(db, platform_id).removed = True


def for_login(db: Session, issuer: str, client_id: str | None) -> Platform:
    """The standard lets a login leave out the client id, which is enough while the issuer has one registration."""
    query = select(Platform).filter_by(removed=False, issuer=issuer)
    found = db.scalars(query.filter_by(client_id=client_id) if client_id else query).all()
    if len(found) != 1:
        raise LaunchRefused(
            N_("No LMS is registered with issuer “%(issuer)s” and client id “%(client_id)s”."),
            issuer=issuer,
            client_id=client_id or "",
        )
    return found[0]
