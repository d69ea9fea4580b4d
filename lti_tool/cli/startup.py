"""What the commands that use the database do first."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from pydantic import ValidationError
from sqlalchemy.exc import ArgumentError, OperationalError

from lti_tool.cli import BadInput
from lti_tool.runtime.tool import Tool
from lti_tool.settings import PREFIX, Settings

#: A platform's or a course's number, within what a database's integer holds.
ROW_NUMBER = click.IntRange(1, 2**31 - 1)

data_dir_option = click.option(
    "--data-dir", type=click.Path(file_okay=False, path_type=Path), help="Where the data is kept."
)


def read_settings(**options: Any) -> Settings:
    """The environment's settings, with the options that were given on top."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        causes = (f"{PREFIX}{str(cause['loc'][0]).upper()}: {cause['msg']}" for cause in error.errors())
        raise BadInput("; ".join(causes)) from None


@contextmanager
def explaining_failures() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        raise click.ClickException(f"The database cannot be opened: {error.orig}") from None
    except (ArgumentError, OSError, ValueError) as error:
        raise BadInput(f"Check the data folder and the database and Redis addresses: {error}") from None


def open_tool(settings: Settings) -> Tool:
    with explaining_failures():
        tool = Tool(settings)
        tool.prepare()
    return tool


def open_existing_tool(settings: Settings) -> Tool:
    """For commands to which a mistyped folder must not look like an empty installation."""
    if not settings.database_url and not settings.sqlite_file.exists():
        raise BadInput(f"There is no database in {settings.data_dir}. Give --data-dir, or start `groupgrade serve`.")
    return open_tool(settings)


def fetch_models(settings: Settings) -> None:
    from nlp.models import ModelError, ensure_models

    try:
        ensure_models(settings.models_dir)
    except ModelError as error:
        raise click.ClickException(str(error)) from None
