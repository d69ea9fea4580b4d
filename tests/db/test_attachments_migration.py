from datetime import datetime

from alembic import command
from sqlalchemy import MetaData, select

from lti_tool.db.answers import Answer
from lti_tool.db.database import connect
from lti_tool.db.migrations import alembic_config, exclusively, upgrade
from lti_tool.db.suggestions import Suggestion
from lti_tool.settings import Settings

FILLING = {int: 1, float: 0.5, bool: False, str: "same", datetime: datetime(2027, 1, 2)}
KINDS = {
    "[img: image.png]": "picture",
    "See [img: image.png]": "picture",
    "[img: a.png]\n[file: b.pdf]": "file",
    "Attachments: b.pdf (2 KB)": "file",
    "[img: LaTeX: x^2]": None,
    "distance[source]": None,
}


def test_stored_answers_with_pictures_and_files_are_set_apart(tmp_path, databases):
    engine = connect(Settings(data_dir=tmp_path, database_url=databases.new()).store_url)
    old = MetaData()
    with exclusively(engine) as connection:
        command.upgrade(alembic_config(connection), "0003")
        old.reflect(connection)

        def add(name, **values):
            required = (column for column in old.tables[name].c if not column.nullable)
            row = {column.name: FILLING.get(column.type.python_type, []) for column in required}
            connection.execute(old.tables[name].insert(), row | values)

        for name in ("platform", "course", "person", "activity", "question"):
            add(name)
        for number, text in enumerate(KINDS, 1):
            add("answer", id=number, text=text, suggestion="fail")
    upgrade(engine)
    with engine.connect() as connection:
        judged = select(Answer.text, Answer.attached, Answer.wording, Suggestion.sure).join(Suggestion)
        rows = connection.execute(judged).all()
    engine.dispose()
    assert {row.text: row.attached for row in rows} == KINDS
    assert len({row.wording for row in rows}) == len(KINDS)
    assert {(bool(row.attached), row.sure) for row in rows} == {(True, False), (False, True)}
