"""Keep the LMS's title of an activity."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("activity", sa.Column("lms_title", sa.Text()))
    # Launches and pulls gave each linked activity the LMS's title.
    op.execute("UPDATE activity SET lms_title = title WHERE link_id IS NOT NULL")
