"""What the health check writes to."""

from sqlalchemy.orm import Mapped

from lti_tool.db.base import Row


class Probe(Row):
    """Always empty: a row is deleted in the transaction that adds it."""

    __tablename__ = "probe"

    filling: Mapped[bytes]
