import pytest
from click.testing import CliRunner

from lti_tool.cli import main


@pytest.fixture
def command():
    """Run a command line with the settings of a `World`, or with the settings given."""

    def run(line, world=None, **settings):
        environment = world.tool.settings.environment() if world else {}
        environment |= {f"GROUPGRADE_{name.upper()}": str(value or "") for name, value in settings.items()}
        return CliRunner().invoke(main, line.split(), env=environment, catch_exceptions=False)

    return run
