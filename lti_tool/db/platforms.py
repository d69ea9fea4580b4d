"""LMS registrations and the tool's own signing keys."""

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import Row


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
    #: A removed platform keeps its courses, and has them back when it is added again.
    removed: Mapped[bool] = mapped_column(default=False)


class ToolKey(Row):
    __tablename__ = "tool_key"

    kid: Mapped[str] = mapped_column(unique=True)
    public_pem: Mapped[str]
    sealed_private_pem: Mapped[str]
