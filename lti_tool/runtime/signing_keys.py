"""The keys with which the tool signs its messages to an LMS."""

from datetime import timedelta
from typing import Any
from uuid import uuid4

from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)
from pylti1p3.registration import Registration
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from lti_tool.db.base import now
from lti_tool.db.platforms import ToolKey
from lti_tool.lms.registration import SigningKey
from lti_tool.runtime.vault import Vault

#: An LMS caches the tool's keys, so a new one is published for this long before it signs anything.
PUBLISHED_FOR = timedelta(hours=1)
#: How long an old key stays published beside its successor.
OVERLAP = timedelta(days=1)


def add_key(db: Session, vault: Vault) -> ToolKey:
    private = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    private_pem = private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
    public_pem = private.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
    key = ToolKey(kid=uuid4().hex, public_pem=public_pem, encrypted_private_pem=vault.encrypt(private_pem))
    db.add(key)
    db.commit()
    return key


def signing_key(db: Session, vault: Vault) -> SigningKey:
    """The newest key that every LMS has had time to fetch, or else the oldest. The first is made on first use."""
    keys = db.scalars(select(ToolKey).order_by(ToolKey.id)).all() or [add_key(db, vault)]
    fetched = [key for key in keys if key.created_at < now() - PUBLISHED_FOR]
    key = fetched[-1] if fetched else keys[0]
    return SigningKey(key.kid, vault.decrypt(key.encrypted_private_pem))


def rotate(db: Session, vault: Vault, *, at_once: bool = False) -> ToolKey:
    if at_once:
        db.execute(delete(ToolKey))
    return add_key(db, vault)


def forget_expired(db: Session) -> None:
    successor = db.scalar(select(func.max(ToolKey.id)).where(ToolKey.created_at < now() - OVERLAP))
    db.execute(delete(ToolKey).where(ToolKey.id < (successor or 0)))


def public_keys(db: Session) -> dict[str, Any]:
    keys = db.scalars(select(ToolKey))
    return {"keys": [{**Registration.get_jwk(key.public_pem), "kid": key.kid} for key in keys]}
