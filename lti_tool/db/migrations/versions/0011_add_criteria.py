"""Give each question one criterion, which takes over its marks and decisions. No grade changes."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from alembic import op
from alembic.operations import BatchOperations

from lti_tool.db.migrations.altering import altering

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    _create_tables()
    op.execute(
        "INSERT INTO criterion (created_at, question_id, position, kind, statement)"
        " SELECT created_at, id, 0, 'whole', '' FROM question ORDER BY id"
    )
    op.execute(
        "INSERT INTO standing (answer_id, criterion_id, mark_id, scope, grader_id)"
        " SELECT answer.id, criterion.id, mark_id, scope, grader_id"
        " FROM answer JOIN criterion ON criterion.question_id = answer.question_id WHERE mark_id IS NOT NULL"
    )
    with altering("answer") as answer:
        answer.drop_index("ix_answer_mark_id")
        for column in ("mark_id", "scope", "grader_id"):
            answer.drop_column(column)
    with _with_criteria("mark") as mark:
        mark.drop_index("ix_mark_question_id")
        mark.drop_column("question_id")
        mark.add_column(sa.Column("lms_id", sa.Text()))
    with _with_criteria("decision") as decision:
        decision.alter_column("mark_id", nullable=True)
        decision.add_column(sa.Column("step_id", sa.Integer()))
        decision.create_index("ix_decision_step_id", ["step_id"])


def _create_tables() -> None:
    op.create_table(
        "section",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("question_id", sa.Integer(), sa.ForeignKey("question.id"), nullable=False, index=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("most", sa.Integer(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "criterion",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("question_id", sa.Integer(), sa.ForeignKey("question.id"), nullable=False, index=True),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("statement", sa.Text(), nullable=False),
        sa.Column("section_id", sa.Integer(), sa.ForeignKey("section.id", ondelete="SET NULL")),
        sa.Column("removed", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("lms_id", sa.Text()),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "standing",
        sa.Column("answer_id", sa.Integer(), sa.ForeignKey("answer.id"), primary_key=True),
        sa.Column("criterion_id", sa.Integer(), sa.ForeignKey("criterion.id"), primary_key=True, index=True),
        sa.Column("mark_id", sa.Integer(), sa.ForeignKey("mark.id"), nullable=False, index=True),
        sa.Column("scope", sa.Integer(), nullable=False),
        sa.Column("grader_id", sa.Integer(), nullable=False),
    )
    op.create_table(
        "remark",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("answer_id", sa.Integer(), sa.ForeignKey("answer.id"), nullable=False, index=True),
        sa.Column("author_id", sa.Integer(), sa.ForeignKey("person.id"), nullable=False),
        sa.Column("adjustment", sa.Double(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sqlite_autoincrement=True,
    )


@contextmanager
def _with_criteria(table: str) -> Iterator[BatchOperations]:
    """Have each row name its question's criterion."""
    op.add_column(table, sa.Column("criterion_id", sa.Integer()))
    its_own = f"SELECT id FROM criterion WHERE criterion.question_id = {table}.question_id"
    op.execute(f"UPDATE {table} SET criterion_id = ({its_own})")
    with altering(table) as batch:
        batch.alter_column("criterion_id", nullable=False)
        batch.create_foreign_key(f"fk_{table}_criterion_id", "criterion", ["criterion_id"], ["id"])
        batch.create_index(f"ix_{table}_criterion_id", ["criterion_id"])
        yield batch
