"""Alembic's entry point."""

from typing import Literal

from alembic import context

from lti_tool.db.base import Base, UtcTime


def render_item(kind: str, item: object, _: object) -> str | Literal[False]:
    """Keep migrations free of the application's own types, which may change after them."""
    return "sa.DateTime()" if isinstance(item, UtcTime) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
    render_item=render_item,
)
with context.begin_transaction():
    context.run_migrations()
