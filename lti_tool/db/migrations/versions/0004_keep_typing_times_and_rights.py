"""Keep when texts were typed, who revised a question, what the LMS allows each person, and who was erased."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("clearance", sa.Column("limits", sa.JSON(none_as_null=True), nullable=False, server_default="{}"))
    op.add_column("question", sa.Column("removed", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("question", sa.Column("revised_at", sa.DateTime()))
    op.add_column("question", sa.Column("reviser_id", sa.Integer()))
    op.add_column("question", sa.Column("detected_language", sa.Text()))
    op.add_column("answer_draft", sa.Column("typed_at", sa.BigInteger(), nullable=False, server_default="1"))
    op.add_column("person", sa.Column("launched_at", sa.DateTime()))
    op.add_column("person", sa.Column("listed_as", sa.Text()))
    op.add_column("person", sa.Column("verified_at", sa.DateTime()))
    op.add_column("source", sa.Column("changes", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("source_question", sa.Column("given", sa.JSON(none_as_null=True)))
    # She was staff at least until her last decision.
    op.execute(
        "UPDATE person SET launched_at = COALESCE("
        "(SELECT MAX(created_at) FROM decision WHERE author_id = person.id), created_at) WHERE role = 'staff'"
    )
    op.create_table(
        "handed_in_text",
        sa.Column("person_id", sa.Integer(), sa.ForeignKey("person.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("question_id", sa.Integer(), sa.ForeignKey("question.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("typed_at", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "erased_person",
        sa.Column("course_id", sa.Integer(), sa.ForeignKey("course.id"), primary_key=True),
        sa.Column("digest", sa.Text(), primary_key=True),
    )
