"""Keep each gradebook column's maximum, and which answers a delivery graded."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_JSON = sa.JSON(none_as_null=True)


def upgrade() -> None:
    op.create_table(
        "gradebook_column",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("activity_id", sa.Integer(), nullable=False),
        sa.Column("maximum", sa.Double()),
        sa.Column("scaled_from", sa.Double()),
        sa.Column("resize_to", sa.Double()),
        sa.Column("repair", _JSON),
        sa.Column("cause", _JSON),
        sa.ForeignKeyConstraint(["activity_id"], ["activity.id"], name=op.f("fk_gradebook_column_activity_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_gradebook_column")),
        sa.UniqueConstraint("activity_id", name=op.f("uq_gradebook_column_activity_id")),
        sqlite_autoincrement=True,
    )
    op.add_column("second_look", sa.Column("maximum", sa.Double()))
    op.add_column("delivery", sa.Column("answers", _JSON, nullable=False, server_default="{}"))
    op.add_column("delivery", sa.Column("column_maximum", sa.Double()))
    op.add_column("delivery", sa.Column("read_maximum", sa.Double()))
    # On a sent delivery this was the grade that it replaced, and is from now on what the LMS holds.
    op.execute("UPDATE delivery SET found = NULL WHERE state = 'sent'")
    _name_the_graded_answers()


def _name_the_graded_answers() -> None:
    """A delivery graded its student's newest answers at the time of its release."""
    connection = op.get_bind()
    delivery = sa.table("delivery", sa.column("id"), sa.column("parts", _JSON), sa.column("answers", _JSON))
    newest = sa.text(
        "SELECT answer.question_id, max(answer.id) FROM delivery JOIN answer ON answer.person_id = delivery.person_id"
        " WHERE delivery.id = :id AND answer.created_at <= delivery.created_at GROUP BY answer.question_id"
    )
    for delivery_id in connection.scalars(sa.select(delivery.c.id)).all():
        this = delivery.c.id == delivery_id
        parts = connection.scalars(sa.select(delivery.c.parts).where(this)).one()
        dealt = {part["question_id"] for part in parts if isinstance(part, dict)}
        rows = connection.execute(newest, {"id": delivery_id})
        answers = {str(question_id): answer_id for question_id, answer_id in rows if question_id in dealt}
        connection.execute(sa.update(delivery).where(this).values(answers=answers))
