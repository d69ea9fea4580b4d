"""Set answers with pictures and files apart, and keep those files."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_MARKER = re.compile(r"\[(img|audio|video|source|iframe|embed|file): (?!LaTeX: )")
_QUIZ_FILES = re.compile(r"(?:Attachments|Allegati): [^\n]{1,2000}\(\d[\d.,]*\s?\w{1,5}\)\s*$")


def upgrade() -> None:
    for name in ("attached", "fingerprint", "address"):
        op.add_column("answer", sa.Column(name, sa.Text()))
    op.create_table(
        "attachment",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("answer_id", sa.Integer(), sa.ForeignKey("answer.id"), nullable=False, index=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sqlite_autoincrement=True,
    )
    _set_attachments_apart()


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
