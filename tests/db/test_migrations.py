from datetime import datetime

from alembic import command
from sqlalchemy import MetaData, select

from lti_tool.db.database import connect
from lti_tool.db.migrations import alembic_config, exclusively, upgrade
from lti_tool.settings import Settings
from tests.support.moved_columns import kept_columns, where_it_is_now

SAMPLES = {int: 1, float: 0.5, bool: True, str: "è", bytes: b"\x00\xff", datetime: datetime(2027, 1, 2)}


def test_the_migrations_build_the_tables_that_the_code_uses(moodle):
    with moodle.tool.database.begin() as connection:
        command.check(alembic_config(connection))


def test_a_row_in_every_table_of_the_first_revision_comes_through_whole(tmp_path, databases):
    engine, first = connect(Settings(data_dir=tmp_path, database_url=databases.new()).store_url), MetaData()
    with exclusively(engine) as connection:
        command.upgrade(alembic_config(connection), "0001")
        first.reflect(connection)
        tables = [table for table in first.sorted_tables if table.name != "alembic_version"]
        rows = [{column.name: SAMPLES.get(column.type.python_type, {"a": 1}) for column in table.c} for table in tables]
        for table, row in zip(tables, rows, strict=True):
            connection.execute(table.insert(), row)
    upgrade(engine)
    with engine.connect() as connection:
        for table, row in zip(tables, rows, strict=True):
            kept = kept_columns(table)
            today = select(*map(where_it_is_now, kept)).select_from(table)
            assert dict(connection.execute(today).mappings().one()) == {own.name: row[own.name] for own in kept}
    engine.dispose()
