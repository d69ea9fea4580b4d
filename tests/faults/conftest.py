import pytest

from tests.faults.stage import Stage
from tests.support.process import Running
from tests.support.servers import Databases


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    # A server of its own, because it is restarted. Short time-outs keep the wait for each recovery short.
    with Databases("postgresql") as postgresql:
        url = postgresql.new()
        with Running(
            "serve", tmp_path_factory.mktemp("faults") / "data", database_url=url, task_lease=3, lms_timeout=3
        ) as tool:
            made = Stage(tool, postgresql, url)
            yield made
            made.close()
