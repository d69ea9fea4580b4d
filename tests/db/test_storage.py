"""The database's writers take turns, and the health check knows when they cannot write."""

import threading
from contextlib import ExitStack

import pytest
import requests
from sqlalchemy import event, text
from sqlalchemy.exc import DBAPIError, OperationalError

from lti_tool.db import writers
from lti_tool.db.database import connect
from lti_tool.runtime import write_probe
from tests.support.servers import wait_for

PIECES = 40


@pytest.fixture
def database(tmp_path):
    engine = connect(f"sqlite:///{tmp_path}/test.db")
    with engine.begin() as connection:
        connection.execute(text("CREATE TABLE log (writer TEXT)"))
    yield engine
    engine.dispose()


def write(connection, writer):
    connection.execute(text("INSERT INTO log VALUES (:writer)"), {"writer": writer})


def test_one_who_writes_piece_after_piece_lets_a_waiting_writer_in(database):
    def hand_in():
        with connect(str(database.url)).begin() as connection:
            write(connection, "hand-in")

    student = threading.Thread(target=hand_in)
    with database.connect() as connection:
        for piece in range(PIECES):
            write(connection, "upload")
            if piece == 0:
                student.start()
            # The piece's work, which is over once the student has written.
            student.join(0.2)
            connection.commit()
        student.join()
        order = connection.scalars(text("SELECT writer FROM log ORDER BY rowid")).all()
    assert order.index("hand-in") < PIECES // 4


def test_a_writer_gives_up_in_the_end_and_leaves_the_way_free(database, monkeypatch):
    monkeypatch.setattr(writers, "LONGEST_WAIT", 0.05)
    with database.connect() as first, database.connect() as second:
        write(first, "first")
        with pytest.raises(OperationalError, match="locked"):
            write(second, "second")
        first.commit()
        write(second, "second")


def test_threads_that_hold_connections_cannot_use_them_up(moodle):
    with ExitStack() as stack:
        for _ in range(30):
            stack.enter_context(moodle.tool.database.connect())
        assert requests.get(f"{moodle.tool_url}/lti/jwks", timeout=20).ok


def refuse_writes(world):
    """From now on reads work and writes fail. Returns the way back."""
    database = world.tool.database

    def restrict(connection, *_):
        if database.dialect.name == "sqlite":
            connection.execute("PRAGMA query_only=ON")
        else:
            connection.execute("SET TRANSACTION READ ONLY")

    def allow():
        event.remove(database, "checkout", restrict)
        database.dispose()

    event.listen(database, "checkout", restrict)
    return allow


def database_is_up(world):
    return requests.get(f"{world.tool_url}/healthz", timeout=60).json()["database"]


def test_health_and_metrics_fail_while_writes_do(make_world, monkeypatch):
    monkeypatch.setattr(write_probe, "FAILURE_MEMORY", 1)
    world = make_world(metrics_token="m" * 16)
    assert database_is_up(world)
    allow_writes = refuse_writes(world)
    wait_for(lambda: not database_is_up(world))
    scraped = requests.get(f"{world.tool_url}/metrics", headers={"Authorization": f"Bearer {'m' * 16}"}, timeout=60)
    assert 'groupgrade_up{part="database"} 0' in scraped.text
    allow_writes()
    wait_for(lambda: database_is_up(world))


def test_probes_share_a_trial_but_hear_at_once_of_a_write_that_failed(moodle, monkeypatch):
    monkeypatch.setattr(write_probe, "FRESH", 600)
    assert database_is_up(moodle)
    refuse_writes(moodle)
    assert database_is_up(moodle)
    with pytest.raises(DBAPIError), moodle.tool.database.begin() as connection:
        connection.execute(text("UPDATE platform SET family = 'moodle'"))
    assert not database_is_up(moodle)
