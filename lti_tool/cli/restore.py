"""`groupgrade restore`."""

from pathlib import Path

import click

from lti_tool.cli.startup import data_dir_option, explaining_failures, open_tool, read_settings
from lti_tool.db import backup
from lti_tool.db.database import connect
from lti_tool.messages import UserError
from lti_tool.platforms import credentials
from lti_tool.runtime.tool import Tool

_SECRET_LOST = (
    "The backup's secret is not here, so the tool has a new signing key, and Canvas teachers will be asked to connect "
    "again. `groupgrade doctor` says which LMS tokens to enter again."
)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_dir_option
def restore(file: Path, data_dir: Path | None) -> None:
    """Load a backup into an empty database, SQLite or PostgreSQL."""
    settings = read_settings(data_dir=data_dir)

    def adopt_secret(secret: str | None) -> None:
        if secret is None:
            return
        if settings.secret not in (None, secret):
            raise UserError("The backup has a secret of its own. Restore it without GROUPGRADE_SECRET.")
        settings.secret_file.touch(mode=0o600)
        settings.secret_file.write_text(secret)

    with explaining_failures():
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        count = backup.restore(connect(settings.store_url), file, adopt_secret)
        secret_lost = credentials.drop_unreadable(Tool(settings))
    open_tool(settings)
    click.echo(f"Restored {count} rows.")
    if secret_lost:
        click.echo(_SECRET_LOST)
