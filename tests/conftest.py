"""Fixtures made of real parts: Redis, the database, the models, HTTP servers on loopback, and Chromium."""

import gc
import os

import pytest
from hypothesis import settings as hypothesis_settings

from tests.support.servers import Databases, redis_server
from tests.support.world import World

pytest.register_assert_rewrite("tests.interleaving")
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
# This one process holds the tool, the models' dictionaries and every test, so a full collection is slow.
gc.set_threshold(50_000, 20, 50)


@pytest.fixture(autouse=True, scope="session")
def no_outside_settings():
    """A developer's own settings must not point a test at her database."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("GROUPGRADE_") and name != "GROUPGRADE_MODELS_DIR":
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def redis_url():
    with redis_server() as url:
        yield url


@pytest.fixture(scope="session")
def postgresql():
    with Databases("postgresql") as made:
        yield made


@pytest.fixture(scope="session")
def databases(request):
    """SQLite, or PostgreSQL when TEST_DATABASE is "postgresql"."""
    kind = os.environ.get("TEST_DATABASE", "sqlite")
    return request.getfixturevalue(kind) if kind == "postgresql" else Databases(kind)


@pytest.fixture(scope="session")
def shared_engine(tmp_path_factory, worker_id):
    from lti_tool.settings import Settings
    from tests.support.remembering import remembering_engine

    own_folder = tmp_path_factory.getbasetemp()
    run_folder = own_folder if worker_id == "master" else own_folder.parent
    return remembering_engine(Settings().models_dir, tmp_path_factory.mktemp("outputs"), run_folder / "memory")


@pytest.fixture
def make_world(tmp_path_factory, redis_url, databases, shared_engine, monkeypatch):
    worlds = []

    def make(flavour="moodle", **settings):
        folder = tmp_path_factory.mktemp("world")
        settings = {"database_url": databases.new()} | settings
        world = World(flavour, data_dir=folder, redis_url=redis_url, **settings)
        worlds.append(world)
        monkeypatch.setattr("workers.shared.tool", lambda: world.tool)
        monkeypatch.setattr("workers.shared.engine", lambda: shared_engine)
        return world

    yield make
    for world in worlds:
        world.close()


@pytest.fixture
def moodle(make_world):
    return make_world("moodle")


@pytest.fixture
def canvas(make_world):
    return make_world("canvas")


@pytest.fixture(params=["moodle", "canvas"])
def world(request, make_world):
    return make_world(request.param)
