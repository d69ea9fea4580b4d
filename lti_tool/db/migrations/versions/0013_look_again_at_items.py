"""Have each second look name its criterion, and keep the LMS's title of an activity."""

import sqlalchemy as sa
from alembic import op

from lti_tool.db.migrations.altering import altering

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("activity", sa.Column("lms_title", sa.Text()))
    # Launches and pulls gave each linked activity the LMS's title.
    op.execute("UPDATE activity SET lms_title = title WHERE link_id IS NOT NULL")

    op.add_column("second_look", sa.Column("statement", sa.Text(), nullable=False, server_default=""))
    op.add_column("second_look", sa.Column("criterion_id", sa.Integer()))
    op.execute(
        "UPDATE second_look SET criterion_id = (SELECT criterion.id FROM criterion JOIN answer USING (question_id)"
        " WHERE answer.id = second_look.answer_id AND criterion.kind = 'whole')"
    )
    with altering("second_look") as look:
        look.alter_column("criterion_id", nullable=False)
        look.create_foreign_key("fk_second_look_criterion_id", "criterion", ["criterion_id"], ["id"])
        look.create_index("ix_second_look_criterion_id", ["criterion_id"])
        look.drop_constraint("uq_second_look_answer_id", type_="unique")
        look.create_unique_constraint("uq_second_look_answer_id_criterion_id", ["answer_id", "criterion_id"])
