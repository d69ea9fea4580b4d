"""Set answers with pictures and files apart, keep those files, and record what each upload changes."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_MARKER = re.compile(r"\[(img|audio|video|source|iframe|embed|file): (?!LaTeX: )")
_QUIZ_FILES = re.compile(r"(?:Attachments|Allegati): [^\n]{1,2000}\(\d[\d.,]*\s?(?:bytes?|[KMGT]B)\)\s*$")


def upgrade() -> None:
    for name in ("attached", "fingerprint", "address"):
        op.add_column("answer", sa.Column(name, sa.Text()))
    op.add_column("answer", sa.Column("flattened", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("answer", sa.Column("file_score", sa.Double()))
    op.add_column("upload_summary", sa.Column("loss", sa.Text()))
    _create_file_tables()
    _create_taking_tables()
    _set_attachments_apart()
    # Whether a worksheet came with its archive was not kept, so its answers may be flattened.
    op.execute(
        "UPDATE answer SET flattened = true WHERE EXISTS (SELECT 1 FROM worksheet_row AS seat"
        " WHERE seat.question_id = answer.question_id AND seat.person_id = answer.person_id)"
    )


def _create_file_tables() -> None:
    op.create_table(
        "attachment",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("answer_id", sa.Integer(), sa.ForeignKey("answer.id"), nullable=False, index=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "uploaded_file",
        sa.Column("upload_id", sa.Integer(), sa.ForeignKey("upload.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )


def _create_taking_tables() -> None:
    op.create_table(
        "taking",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("activity_id", sa.Integer(), sa.ForeignKey("activity.id"), nullable=False, index=True),
        sa.Column("author_id", sa.Integer(), sa.ForeignKey("person.id"), nullable=False),
        sa.Column("filename", sa.Text(), nullable=False),
        sa.Column("upload_id", sa.Integer()),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("writer", sa.Text()),
        sa.Column("alive_at", sa.DateTime()),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "taken_question",
        sa.Column("taking_id", sa.Integer(), sa.ForeignKey("taking.id"), primary_key=True),
        sa.Column("question_id", sa.Integer(), sa.ForeignKey("question.id"), primary_key=True, index=True),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("added", sa.Boolean(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.Column("in_file", sa.JSON(none_as_null=True)),
        sa.Column("edits", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("decision_ids", sa.JSON(), nullable=False),
    )
    op.create_table(
        "taken_answer",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("taking_id", sa.Integer(), sa.ForeignKey("taking.id"), nullable=False, index=True),
        sa.Column("question_id", sa.Integer(), sa.ForeignKey("question.id"), nullable=False),
        sa.Column("person_id", sa.Integer(), sa.ForeignKey("person.id"), nullable=False, index=True),
        sa.Column("before_id", sa.Integer()),
        sa.Column("after_id", sa.Integer()),
        sa.Column("before", sa.JSON(none_as_null=True), nullable=False),
        sqlite_autoincrement=True,
    )


def _set_attachments_apart() -> None:
    connection = op.get_bind()
    likely = "SELECT id, text FROM answer WHERE text LIKE '%[%: %' OR text LIKE '%: %(%)%'"
    flagged = [
        {"id": answer_id, "attached": kind, "wording": f"\u2060{answer_id}"}
        for answer_id, text in connection.execute(sa.text(likely))
        if (kind := _attached_to(text))
    ]
    set_apart = (
        "UPDATE answer SET attached = :attached, wording = :wording, suggestion = 'unsure', p_pass = NULL,"
        " ask_rank = NULL, nearest = NULL, cluster = NULL, subcluster = NULL WHERE id = :id"
    )
    if flagged:
        connection.execute(sa.text(set_apart), flagged)


def _attached_to(text: str) -> str | None:
    kinds = set(_MARKER.findall(text))
    if kinds - {"img"} or _QUIZ_FILES.search(text):
        return "file"
    return "picture" if kinds else None
