"""`groupgrade backup`."""

import os
from pathlib import Path
from tempfile import NamedTemporaryFile

import click

from lti_tool.cli import BadInput
from lti_tool.cli.startup import data_dir_option, open_existing_tool, read_settings
from lti_tool.db.backup import write
from lti_tool.runtime.vault import secret_of


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--with-secret", is_flag=True, help="Include the secret that opens the LMS tokens and signing keys.")
@data_dir_option
def backup(file: Path, with_secret: bool, data_dir: Path | None) -> None:
    """Write everything to a new FILE, while the tool keeps running."""
    if file.exists():
        raise BadInput(f"{file} exists. A backup never replaces a file.")
    tool = open_existing_tool(read_settings(data_dir=data_dir))
    secret = secret_of(tool.settings) if with_secret else None
    try:
        with NamedTemporaryFile(dir=file.parent, delete=False) as draft:
            try:
                count = write(tool.database, draft.file, secret)
                draft.flush()
                os.fsync(draft.fileno())
                os.replace(draft.name, file)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"{file} cannot be written: {error.strerror}") from None
    click.echo(f"Wrote {count} rows to {file}.")
    if not with_secret and not tool.settings.secret:
        click.echo(f"It lacks the secret in {tool.settings.secret_file}. Keep a copy of that somewhere else.")
