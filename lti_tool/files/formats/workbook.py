"""XLSX, XLS and ODS workbooks."""

import json
import subprocess
import sys

from lti_tool.files.errors import FileError, excerpt, too_large
from lti_tool.files.formats import workbook_process
from lti_tool.files.formats.delimited import read_unsplit
from lti_tool.files.formats.header import Table, find_header
from lti_tool.files.formats.layouts import Layout
from lti_tool.messages import N_

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
#: A workbook that takes longer to read is refused as too large.
_SECONDS = 60


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


def read_workbook(data: bytes) -> Table | None:
    """The header and every record of the one visible sheet that has a header. None if no sheet has."""
    sheets = _sheets(data)
    headers = {name: header for name, rows in sheets.items() if (header := find_header(enumerate(rows, 1)))}
    # A class list on another sheet may pass for a form.
    if any(header.layout is not Layout.FORM for header in headers.values()):
        headers = {name: header for name, header in headers.items() if header.layout is not Layout.FORM}
    elif headers:
        surest = max(header.sureness for header in headers.values())
        headers = {name: header for name, header in headers.items() if header.sureness == surest}
    if len(headers) > 1:
        raise FileError(
            N_("Several sheets have answers: %(sheets)s. Put them on one sheet."),
            sheets=excerpt(", ".join(headers)),
        )
    for name, header in headers.items():
        return header, enumerate(sheets[name], 1)
    for rows in sheets.values():
        if table := read_unsplit(enumerate(rows, 1)):
            return table
    return None


def _sheets(data: bytes) -> dict[str, list[list[str]]]:
    # One stray cell in a far corner makes calamine ask for gigabytes and abort the process that it runs in.
    command = [sys.executable, "-P", workbook_process.__file__]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise too_large() from None
    if done.returncode == workbook_process.TOO_LARGE:
        raise too_large()
    if done.returncode == workbook_process.TOO_MANY_CELLS or done.returncode < 0:
        raise FileError(
            N_("The workbook spans too many cells, perhaps for a stray one far away. Copy the table to a new workbook.")
        )
    if done.returncode:
        raise FileError(N_("The file is damaged, has a password, or is not a spreadsheet. Save it as XLSX or CSV."))
    sheets: dict[str, list[list[str]]] = json.loads(done.stdout)
    return sheets
