"""Move suggestions, guides and audits to each question's one criterion, with a mark for each pass and fail."""

import sqlalchemy as sa
from alembic import op

from lti_tool.db.migrations.altering import altering
from lti_tool.messages import N_

revision = "0012"
down_revision = "0011"

#: A pass becomes the highest mark and a fail the lowest, for a query that has `criterion` and a `{verdict}`.
_MARK = """CASE {verdict}
    WHEN 'pass' THEN ({marks} ORDER BY points DESC, mark.id LIMIT 1)
    WHEN 'fail' THEN ({marks} ORDER BY points, mark.id LIMIT 1)
END"""
_MARKS = "SELECT mark.id FROM mark WHERE mark.criterion_id = criterion.id AND NOT mark.removed"


def upgrade() -> None:
    _move_suggestions()
    _move_guides()
    _move_audits()
    _move_audited_answers()
    op.create_table(
        "proposal_list",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column(
            "question_id", sa.Integer(), sa.ForeignKey("question.id", ondelete="CASCADE"), nullable=False, unique=True
        ),
        sa.Column("basis", sa.Text(), nullable=False),
        sa.Column("sample", sa.Text(), nullable=False),
        sa.Column("proposals", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )


def _move_suggestions() -> None:
    op.create_table(
        "suggestion",
        sa.Column("answer_id", sa.Integer(), sa.ForeignKey("answer.id", ondelete="CASCADE"), primary_key=True),
        sa.Column(
            "criterion_id",
            sa.Integer(),
            sa.ForeignKey("criterion.id", ondelete="CASCADE"),
            primary_key=True,
            index=True,
        ),
        sa.Column("statements", sa.Text(), nullable=False),
        sa.Column("mark_id", sa.Integer(), sa.ForeignKey("mark.id", ondelete="SET NULL")),
        sa.Column("probability", sa.Double()),
        sa.Column("sure", sa.Boolean()),
        sa.Column("reason", sa.Text()),
        sa.Column("rank", sa.Integer()),
        sa.Column("nearest", sa.Text()),
        *(sa.Column(name, sa.Integer()) for name in ("start", "end", "cluster", "subcluster")),
    )
    op.execute(
        "INSERT INTO suggestion (answer_id, criterion_id, statements, mark_id, probability, sure, reason, nearest)"
        f" SELECT answer.id, criterion.id, '', {_MARK.format(marks=_MARKS, verdict='answer.suggestion')},"
        " p_pass, answer.suggestion <> 'unsure',"
        " CASE answer.suggestion WHEN 'unsure' THEN 'More than one mark could fit it.' END, nearest"
        " FROM answer JOIN criterion ON criterion.question_id = answer.question_id WHERE answer.suggestion IS NOT NULL"
    )
    for column in ("p_pass", "suggestion", "nearest"):
        # Not in a batch, which on SQLite would rebuild a large table.
        op.drop_column("answer", column)


def _move_guides() -> None:
    op.add_column("guide", sa.Column("criterion_id", sa.Integer()))
    op.add_column("guide", sa.Column("grouping", sa.Text()))
    op.add_column("guide", sa.Column("clusters", sa.JSON()))
    op.execute(
        "UPDATE guide SET \"grouping\" = '', clusters = '[]',"
        " criterion_id = (SELECT id FROM criterion WHERE criterion.question_id = guide.question_id)"
    )
    with altering("guide") as guide:
        for column in ("criterion_id", "grouping", "clusters"):
            guide.alter_column(column, nullable=False)
        guide.drop_constraint("uq_guide_question_id", type_="unique")
        guide.create_index("ix_guide_question_id", ["question_id"])
        guide.create_unique_constraint("uq_guide_criterion_id", ["criterion_id"])
        guide.create_foreign_key("fk_guide_criterion_id", "criterion", ["criterion_id"], ["id"], ondelete="CASCADE")


def _move_audits() -> None:
    """Automatic release was allowed for marks that the teacher chose, not for the suggested ones, so it ends."""
    op.add_column("audit", sa.Column("statements", sa.JSON()))
    op.add_column("audit", sa.Column("lapse", sa.Text()))
    connection = op.get_bind()
    audit = sa.table("audit", sa.column("id"), sa.column("statements", sa.JSON()))
    pairs = "SELECT audit.id, criterion.id FROM audit JOIN criterion ON criterion.question_id = audit.question_id"
    for audit_id, criterion_id in connection.execute(sa.text(pairs)).all():
        connection.execute(audit.update().where(audit.c.id == audit_id).values(statements={str(criterion_id): ""}))
    ended = sa.text("UPDATE audit SET releaser_id = NULL, lapse = :lapse WHERE releaser_id IS NOT NULL")
    connection.execute(ended, {"lapse": N_("The tool has been upgraded since the audit.")})
    with altering("audit") as batch:
        batch.alter_column("statements", nullable=False)
        for column in ("pass_threshold", "pass_mark_id", "fail_mark_id"):
            batch.drop_column(column)


def _move_audited_answers() -> None:
    """Passes and fails were drawn apart, so each stays a pool of its own."""
    op.alter_column("audited_answer", "suggestion", new_column_name="pool")
    for name in ("criterion_id", "mark_id"):
        op.add_column("audited_answer", sa.Column(name, sa.Integer()))
    op.add_column("audited_answer", sa.Column("weak", sa.Boolean()))
    its_own = "FROM criterion JOIN audit ON audit.question_id = criterion.question_id WHERE audit.id = audit_id"
    op.execute(
        f"UPDATE audited_answer SET weak = true, criterion_id = (SELECT criterion.id {its_own}),"
        f" mark_id = (SELECT {_MARK.format(marks=_MARKS, verdict='pool')} {its_own})"
    )
    with op.batch_alter_table("audited_answer") as batch:
        batch.alter_column("criterion_id", nullable=False)
        batch.alter_column("weak", nullable=False)
        batch.drop_constraint("pk_audited_answer", type_="primary")
        batch.create_primary_key("pk_audited_answer", ["audit_id", "answer_id", "criterion_id"])
        batch.create_foreign_key("fk_audited_answer_criterion_id", "criterion", ["criterion_id"], ["id"])
        batch.create_foreign_key("fk_audited_answer_mark_id", "mark", ["mark_id"], ["id"], ondelete="SET NULL")
