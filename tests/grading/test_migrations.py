from alembic import command

from lti_tool.db.migrations import alembic_config


def test_the_migrations_build_the_tables_that_the_code_uses(moodle):
    with moodle.tool.database.begin() as connection:
        command.check(alembic_config(connection))
