"""`groupgrade platform`."""

from pathlib import Path

import click

from lti_tool.cli.startup import data_dir_option, open_tool, read_settings
from lti_tool.grading import platforms
from lti_tool.lms.families import complete_registration


@click.group()
def platform() -> None:
    """Manage the LMS registrations that may launch the tool."""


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
        added = platforms.add(db, registration)
    base = tool.settings.base_url
    click.echo(f"Registered platform {added.id}. The LMS needs these addresses:")
    click.echo(f"  login        {base}/lti/login\n  launch       {base}/lti/launch\n  public keys  {base}/lti/jwks")


@platform.command("list")
@data_dir_option
def list_(data_dir: Path | None) -> None:
    """Show each platform's number, issuer, client id, sites and deployments."""
    with open_tool(read_settings(data_dir=data_dir)).session() as db:
        for row in platforms.active(db):
            deployments = ",".join(row.deployment_ids) or "any"
            click.echo(f"{row.id}\t{row.issuer}\t{row.client_id}\t{','.join(row.sites)}\t{deployments}")


@platform.command()
@click.argument("number", type=click.IntRange(1, 2**31 - 1))
@data_dir_option
def remove(number: int, data_dir: Path | None) -> None:
    """Stop a platform's launches and releases. Its courses are kept, and come back if it is added again."""
    with open_tool(read_settings(data_dir=data_dir)).session.begin() as db:
        platforms.remove(db, number)
    click.echo(f"Removed platform {number}.")
