"""The companion plugin as an administrator meets it: its zip, and the code that it shows once it is installed."""

import base64
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic import BaseModel

from lti_tool.messages import N_, UserError

#: A link to deploy/moodle/groupgrade. A wheel has the files themselves here.
SOURCE = Path(__file__).with_name("local_groupgrade")
#: Moodle wants a zip with one folder, named as the plugin is without its type.
_FOLDER = "groupgrade"


class ConnectionCode(BaseModel):
    issuer: str
    client_id: str
    deployment_id: str
    token: str


def write_zip(file: BinaryIO, tool_url: str) -> None:
    """It holds the tool's address, which the plugin offers as its setting, and nothing secret."""
    with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.mkdir(_FOLDER)
        for path in sorted(SOURCE.rglob("*")):
            archive.write(path, f"{_FOLDER}/{path.relative_to(SOURCE).as_posix()}")
        archive.writestr(f"{_FOLDER}/address.txt", f"{tool_url}\n")


def read_code(code: str) -> ConnectionCode:
    try:
        return ConnectionCode.model_validate_json(base64.b64decode(code))
    except ValueError:
        raise UserError(N_("That is not the whole connection code that Moodle showed. Copy it again.")) from None
