"""`groupgrade worker`."""

from pathlib import Path

import click

from lti_tool.cli import children
from lti_tool.cli.startup import data_dir_option, fetch_models, open_tool, read_settings
from lti_tool.cli.supervisor import supervise
from lti_tool.logs import configure_logging


@click.command()
@data_dir_option
@click.option("--models", type=click.IntRange(0), default=1, show_default=True, help="Workers that group answers.")
@click.option("--lms", type=click.IntRange(0), default=1, show_default=True, help="Workers that talk to the LMS.")
def worker(data_dir: Path | None, models: int, lms: int) -> None:
    """Run workers beside a `groupgrade serve`, on this machine or another, until Ctrl-C."""
    settings = open_tool(read_settings(data_dir=data_dir)).settings
    if models:
        fetch_models(settings)
    click.echo(f"Starting {models} model and {lms} LMS workers. Ctrl-C stops them.")
    configure_logging(settings)
    supervise(children.workers(models, lms), settings.environment(), lambda: True)
