"""Drop each answer's rank among those worth grading next. Nothing reads it: the question's guide gives that order."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    # Not in a batch, which on SQLite would rebuild a large table that others refer to.
    op.drop_column("answer", "ask_rank")
