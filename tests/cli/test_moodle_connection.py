"""From the plugin's zip to a green `doctor`."""

import base64
import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zipfile import ZipFile

import pytest
import requests
from click.testing import CliRunner

from lti_tool.cli import main
from lti_tool.platforms import platform_checks, registry

PLUGIN = Path(__file__).parents[2] / "deploy" / "moodle" / "groupgrade"


def code_of(lms, **changes):
    given = lms.registration
    details = {"issuer": given.issuer, "client_id": given.client_id, "deployment_id": "1", "token": lms.api_secret}
    return base64.b64encode(json.dumps(details | changes).encode()).decode()


def connect(world, code):
    return CliRunner().invoke(main, ["platform", "connect"], env=world.tool.settings.environment(), input=code)


def test_the_zip_holds_the_whole_plugin_and_the_tools_address(command, tmp_path):
    command(f"platform plugin {tmp_path}/made.zip --data-dir {tmp_path}", base_url="https://tool.example")
    with ZipFile(tmp_path / "made.zip") as archive:
        held = {entry.filename: archive.read(entry) for entry in archive.infolist() if not entry.is_dir()}
    assert held.pop("groupgrade/address.txt") == b"https://tool.example\n"
    assert held == {
        str(path.relative_to(PLUGIN.parent)): path.read_bytes() for path in PLUGIN.rglob("*") if path.is_file()
    }


def test_the_code_registers_a_site_once_and_stores_its_token(moodle):
    moodle.lms.plugin = True
    assert "Connected platform 1," in connect(moodle, code_of(moodle.lms)).output
    assert "Connected platform 2," in connect(moodle, code_of(moodle.lms, client_id="another")).output
    cut_short = connect(moodle, code_of(moodle.lms)[:-9])
    assert (cut_short.exit_code, "not the whole connection code" in cut_short.output) == (2, True)
    with moodle.tool.session() as db:
        results = platform_checks.check(moodle.tool, db, registry.numbered(db, 1))
    assert [passed for _, passed, _ in results] == [True] * 4


@pytest.mark.parametrize(("days", "warned"), [(30, True), (300, False), (None, False)])
def test_a_token_that_expires_soon_is_warned_of(moodle, days, warned):
    moodle.allow_pulls().lms.plugin = True
    moodle.lms.token_expiry = days and datetime.now(UTC) + timedelta(days=days)
    with moodle.tool.session() as db:
        warnings = platform_checks.warnings(moodle.tool, registry.numbered(db, 1))
    assert [f"{moodle.lms.token_expiry:%Y-%m-%d}" in warning for warning in warnings] == [True] * warned


def test_the_stand_in_offers_the_functions_of_the_plugins_service(moodle):
    moodle.lms.plugin = True
    form = {"wstoken": moodle.lms.api_secret, "wsfunction": "core_webservice_get_site_info"}
    offered = requests.post(f"{moodle.server.url}/webservice/rest/server.php", form, timeout=60).json()["functions"]
    declared = re.findall(r"^ +'([a-z]+_\w+)'", (PLUGIN / "db" / "services.php").read_text(), re.MULTILINE)
    assert {function["name"] for function in offered} == set(declared)


def test_the_plugin_has_each_string_in_both_languages():
    english, italian = (re.findall(r"\$string\['(.+?)'\]", path.read_text("utf-8")) for path in PLUGIN.glob("lang/*/*"))
    assert english == italian != []
