"""Keep the age of each uploaded file."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("upload", sa.Column("file_age", sa.Integer(), nullable=False, server_default="0"))
