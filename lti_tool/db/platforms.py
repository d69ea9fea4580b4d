"""LMS registrations and the tool's own signing keys."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import PERSONAL, Row


class Platform(Row):
    __tablename__ = "platform"
    __table_args__ = (UniqueConstraint("issuer", "client_id"),)

    issuer: Mapped[str]
    client_id: Mapped[str]
    auth_url: Mapped[str]
    token_url: Mapped[str]
    jwks_url: Mapped[str]
    #: Where people open the LMS. Hosted Canvas is not at its issuer.
    sites: Mapped[list[str]]
    #: Empty accepts any: Canvas makes a new id for each course that installs the key.
    deployment_ids: Mapped[list[str]]
    #: "moodle", "canvas" or another product code, as the last launch gave it.
    family: Mapped[str] = mapped_column(default="")
    #: For pulling: Moodle's service token, or the secret of Canvas's API key.
    encrypted_secret: Mapped[str | None] = mapped_column("sealed_secret")
    #: The id of Canvas's API key, which is not the LTI key's.
    api_client_id: Mapped[str | None]
    #: A removed platform keeps its courses, and has them back when it is added again.
    removed: Mapped[bool] = mapped_column(default=False)


class Invitation(Row):
    """A registration link that has not been used."""

    __tablename__ = "invitation"

    digest: Mapped[str] = mapped_column(unique=True)
    expires_at: Mapped[datetime]
    sites: Mapped[list[str]]


class Grant(Row):
    """A teacher's consent to the tool's use of Canvas's API in her name. It serves all her courses."""

    __tablename__ = "api_grant"
    __table_args__ = (UniqueConstraint("platform_id", "lms_id"),)

    platform_id: Mapped[int] = mapped_column(ForeignKey("platform.id"))
    lms_id: Mapped[str] = mapped_column(info=PERSONAL)
    encrypted_access_token: Mapped[str] = mapped_column("sealed_access_token")
    encrypted_refresh_token: Mapped[str] = mapped_column("sealed_refresh_token")


class ToolKey(Row):
    __tablename__ = "tool_key"

    kid: Mapped[str] = mapped_column(unique=True)
    public_pem: Mapped[str]
    encrypted_private_pem: Mapped[str] = mapped_column("sealed_private_pem")
