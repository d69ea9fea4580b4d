import pytest

from tests.support.chromium import chromium
from tests.support.process import Running
from tests.support.world import Campus


@pytest.fixture(scope="session")
def served(tmp_path_factory, databases):
    """One `groupgrade serve` for all browser tests. Each registers a platform of its own."""
    with Running("serve", tmp_path_factory.mktemp("served") / "data", database_url=databases.new()) as running:
        yield running


@pytest.fixture
def make_campus(served):
    campuses = []

    def make(flavour="moodle"):
        campuses.append(campus := Campus(flavour, served.url))
        served.register(campus.lms)
        return campus

    yield make
    for campus in campuses:
        campus.close()


@pytest.fixture
def tabs(tmp_path):
    with chromium(tmp_path / "profile") as context:
        yield context
