"""The keys with which the tool signs its messages to an LMS."""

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
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.platforms import ToolKey
from lti_tool.grading.vault import Vault
from lti_tool.lms.registration import SigningKey


def add_key(db: Session, vault: Vault) -> ToolKey:
    private = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    key = ToolKey(
        kid=uuid4().hex,
        public_pem=private.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode(),
        sealed_private_pem=vault.seal(
            private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
        ),
    )
    db.add(key)
    db.commit()
    return key


def signing_key(db: Session, vault: Vault) -> SigningKey:
    """The newest key, made on first use."""
    key = db.scalar(select(ToolKey).order_by(ToolKey.id.desc()).limit(1)) or add_key(db, vault)
    return SigningKey(key.kid, vault.unseal(key.sealed_private_pem))


def public_keys(db: Session) -> dict[str, Any]:
    keys = db.scalars(select(ToolKey))
    return {"keys": [{**Registration.get_jwk(key.public_pem), "kid": key.kid} for key in keys]}
