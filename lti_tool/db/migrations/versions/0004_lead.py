"""Keep each activity's own limits on a member of staff."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("clearance", sa.Column("limits", sa.JSON(none_as_null=True), nullable=False, server_default="{}"))
