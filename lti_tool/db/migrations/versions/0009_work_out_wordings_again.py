"""Work out each answer's wording again: capitals and a program's layout now count, and more typography does not."""

import sqlalchemy as sa
from alembic import op

from nlp.reading.wording import wording_of

revision = "0009"
down_revision = "0008"

_PAGE = 5000


def upgrade() -> None:
    connection = op.get_bind()
    page = sa.text(
        "SELECT id, text, wording FROM answer WHERE id > :after AND attached IS NULL ORDER BY id LIMIT :most"
    )
    after = 0
    while rows := connection.execute(page, {"after": after, "most": _PAGE}).all():
        changed = [{"id": row.id, "wording": new} for row in rows if (new := wording_of(row.text)) != row.wording]
        if changed:
            connection.execute(sa.text("UPDATE answer SET wording = :wording WHERE id = :id"), changed)
        after = rows[-1].id
