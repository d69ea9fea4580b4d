"""The `groupgrade` command: a module for each subcommand, what they do first (`startup`), and the supervisor of a
running tool's processes. A command reads its options, calls the layers below and prints. It may import all of
`lti_tool` and `nlp`, but never `workers`, which it starts as processes.
"""

from importlib import import_module
from typing import Any

import click

from lti_tool.messages import UserError

#: Each is the command of that name in the module of that name, imported only when it runs.
COMMANDS = ("backup", "demo", "doctor", "grade", "keys", "platform", "privacy", "restore", "serve", "worker")


class BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"{__name__}.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise BadInput(str(error)) from None


@click.group(cls=_Commands)
@click.version_option(package_name="groupgrade")
def main() -> None:
    """Grade short free-text answers in groups, from an LMS or from a file."""
