"""`groupgrade platform`."""

import sys
from pathlib import Path
from typing import BinaryIO

import click

from lti_tool.cli.startup import ROW_NUMBER, data_dir_option, open_tool, read_settings
from lti_tool.lms.families import complete_registration, credentials_fit
from lti_tool.lms.moodle import plugin as moodle_plugin
from lti_tool.platforms import credentials, invitations, registry


@click.group()
def platform() -> None:
    """Manage the LMS registrations that may launch the tool."""


@platform.command()
@click.option("--site", multiple=True, help="Where people open the LMS.  [default: where it registers from]")
@data_dir_option
def invite(site: tuple[str, ...], data_dir: Path | None) -> None:
    """Print a link for an LMS's administrator to paste into Moodle or Canvas. It works once, within a week."""
    tool = open_tool(read_settings(data_dir=data_dir))
    with tool.session.begin() as db:
        link = invitations.invite(db, tool.settings, site)
    click.echo(link)


@platform.command()
@click.argument("file", type=click.File("wb", lazy=True), default="local_groupgrade.zip")
@data_dir_option
def plugin(file: BinaryIO, data_dir: Path | None) -> None:
    """Write the Moodle plugin to FILE (local_groupgrade.zip), or with "-" to standard output."""
    moodle_plugin.write_zip(file, read_settings(data_dir=data_dir).base_url)
    click.echo("Install the zip in Moodle, at /admin/tool/installaddon/index.php. Moodle then shows a code.", err=True)


@platform.command()
@data_dir_option
def connect(data_dir: Path | None) -> None:
    """Register a Moodle and store its token, from the plugin's connection code, typed or on standard input."""
    tool = open_tool(read_settings(data_dir=data_dir))
    code = moodle_plugin.read_code(_read_secret("Connection code"))
    registration = complete_registration(code.issuer, code.client_id, (), [code.deployment_id], {})
    with tool.session.begin() as db:
        row = registry.find_or_add(db, registration)
        credentials.set_secret(tool, row, code.token)
    click.echo(f"Connected platform {row.id}, {code.issuer}. Check it with: groupgrade doctor")


@platform.command()
@click.argument("number", type=ROW_NUMBER)
@click.option("--api-key-id", help="Canvas only: the id of the API developer key.")
@click.option("--off", is_flag=True, help="Forget the secret, which stops pulling and writing back.")
@data_dir_option
def secret(number: int, api_key_id: str | None, off: bool, data_dir: Path | None) -> None:
    """Allow pulling: store Moodle's service token or Canvas's API key secret, typed or on standard input."""
    tool = open_tool(read_settings(data_dir=data_dir))
    with tool.session.begin() as db:
        row = registry.numbered(db, number)
        if not off and not credentials_fit(row.family, row.issuer, api_key_id):
            raise click.UsageError("Canvas needs --api-key-id, and only Canvas does.")
        given = None if off else _read_secret("Secret")
        credentials.set_secret(tool, row, given, None if off else api_key_id)
    click.echo(f"Platform {number} has no secret now." if off else "Stored. Check it with: groupgrade doctor")


def _read_secret(name: str) -> str:
    given: str = click.prompt(name, hide_input=True) if sys.stdin.isatty() else sys.stdin.readline()
    if not given.strip():
        raise click.UsageError(f"The {name.lower()} is empty.")
    return given.strip()


@platform.command()
@click.option("--issuer", required=True, help="Moodle's address, or https://canvas.instructure.com.")
@click.option("--client-id", required=True, help="The id that the LMS gave the tool.")
@click.option("--deployment-id", multiple=True, help="Accept only these deployments.  [default: any]")
@click.option("--site", multiple=True, help="Where people open the LMS. Needed for Canvas.  [default: the issuer]")
@click.option("--auth-url", help="The LMS's authentication address.  [default: Moodle's or hosted Canvas's]")
@click.option("--token-url", help="The LMS's access token address.  [default: likewise]")
@click.option("--jwks-url", help="The LMS's public keys.  [default: likewise]")
@data_dir_option
def add(
    issuer: str,
    client_id: str,
    deployment_id: tuple[str, ...],
    site: tuple[str, ...],
    data_dir: Path | None,
    **urls: str | None,
) -> None:
    """Register an LMS, or update the registration with this issuer and client id."""
    registration = complete_registration(issuer, client_id, site, deployment_id, urls)
    tool = open_tool(read_settings(data_dir=data_dir))
    with tool.session.begin() as db:
        added = registry.add(db, registration)
    base = tool.settings.base_url
    click.echo(f"Registered platform {added.id}. The LMS needs these addresses:")
    click.echo(f"  login        {base}/lti/login\n  launch       {base}/lti/launch\n  public keys  {base}/lti/jwks")
    click.echo(f"Canvas takes them all as JSON from {base}/lti/canvas.json")


@platform.command("list")
@data_dir_option
def list_(data_dir: Path | None) -> None:
    """Show each platform's number, issuer, client id, sites and deployments."""
    with open_tool(read_settings(data_dir=data_dir)).session() as db:
        for row in registry.active(db):
            deployments = ",".join(row.deployment_ids) or "any"
            click.echo(f"{row.id}\t{row.issuer}\t{row.client_id}\t{','.join(row.sites)}\t{deployments}")


@platform.command()
@click.argument("number", type=ROW_NUMBER)
@data_dir_option
def remove(number: int, data_dir: Path | None) -> None:
    """Stop a platform's launches and releases. Its courses are kept, and come back if it is added again."""
    with open_tool(read_settings(data_dir=data_dir)).session.begin() as db:
        registry.remove(db, number)
    click.echo(f"Removed platform {number}.")
