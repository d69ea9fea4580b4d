"""Write the next migration from the tables: `python -m lti_tool.db.migrations "Add drafts"`."""

import sys

from alembic import command

from lti_tool.db.database import connect
from lti_tool.db.migrations import alembic_config, upgrade

engine = connect("sqlite://")
upgrade(engine)
with engine.begin() as connection:
    command.revision(alembic_config(connection), sys.argv[1], autogenerate=True)
