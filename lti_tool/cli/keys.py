"""`groupgrade keys`."""

from pathlib import Path

import click

from lti_tool.cli.startup import data_dir_option, open_existing_tool, read_settings
from lti_tool.runtime.signing_keys import rotate as rotate_keys


@click.group()
def keys() -> None:
    """Manage the keys with which the tool signs its messages to an LMS."""


@keys.command()
@click.option("--now", "at_once", is_flag=True, help="Withdraw the old key at once, because it has leaked.")
@data_dir_option
def rotate(at_once: bool, data_dir: Path | None) -> None:
    """Make a new key. It is published now and used after an hour; the old one is withdrawn after a day."""
    tool = open_existing_tool(read_settings(data_dir=data_dir))
    with tool.session() as db:
        click.echo(f"Published key {rotate_keys(db, tool.vault, at_once=at_once).kid}.")
