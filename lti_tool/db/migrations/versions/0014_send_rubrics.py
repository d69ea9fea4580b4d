"""Freeze the LMS's rubric with a delivery, and note where a pulled activity's grades changed their route."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("delivery", sa.Column("rubric", sa.JSON()))
    for table in ("source", "delivery"):
        op.add_column(table, sa.Column("route", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("source", sa.Column("counts_twice", sa.Text()))
