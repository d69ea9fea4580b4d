"""A Moodle assignment's "Download all submissions" archive."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass

from lti_tool.files.errors import FileError, Tally, too_large
from lti_tool.files.limits import MAX_ANSWERS, MAX_FILE_BYTES, MAX_MEMBERS, MAX_PARTS
from lti_tool.files.sheet import Row, Sheet
from lti_tool.markup import text_of_html
from lti_tool.messages import N_

KIND = N_("Moodle's submissions archive")

# In a folder per student, or with the folder's name as a prefix. Moodle takes underscores out of names.
_ONLINE_TEXT = re.compile(r"([^/_]*)(?:_(\d{1,15}))?_assignsubmission_onlinetext_?[/_]onlinetext\.html")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


@dataclass(frozen=True)
class Submission:
    name: str
    #: The participant's number or, for a group's submission, the group's id. Nothing in the archive tells which.
    number: int | None
    text: str


def read_submissions(data: bytes) -> list[Submission] | None:
    """None if `data` is no such archive. An archive within it is never opened."""
    if not data.startswith(b"PK"):
        return None
    if data.count(b"PK\x01\x02") > MAX_MEMBERS:
        raise too_large()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _read(archive)
    except _DAMAGE:
        raise FileError(N_("The file is damaged or has a password. Download it again.")) from None


def sheet_of(submissions: list[Submission]) -> Sheet:
    sheet, tally = Sheet(KIND), Tally()
    for line, submission in enumerate(submissions, 1):
        student = submission.name if submission.number is None else f"{submission.name}_{submission.number}"
        sheet.rows.append(row := Row(line, "", student, submission.text, identified=False))
        tally.count(row)
    sheet.warn(N_("The archive has no email addresses, and does not tell drafts from work that was handed in."))
    return sheet


def _read(archive: zipfile.ZipFile) -> list[Submission] | None:
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_FILE_BYTES:
        raise too_large()
    texts = [(found, member) for member in members if (found := _named(member.filename))]
    if not texts:
        _refuse_other_archives([member.filename for member in members])
        return None
    if len(texts) > MAX_ANSWERS:
        raise too_large()
    pages = [_unpacked(archive, member) for _, member in texts]
    if sum(page.count(b"<") + page.count(b"&") for page in pages) > MAX_PARTS:
        raise too_large()
    return [
        Submission(found[1], int(found[2]) if found[2] else None, text_of_html(page.decode(errors="replace")))
        for (found, _), page in zip(texts, pages, strict=True)
    ]


def _named(path: str) -> re.Match[str] | None:
    """The match, also in an archive that was unpacked and packed again inside a folder."""
    parts = path.split("/")
    if "__MACOSX" in parts:
        return None
    return _ONLINE_TEXT.fullmatch("/".join(parts[-2:])) or _ONLINE_TEXT.fullmatch(parts[-1])


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # A member may lie about its size. Only these two methods stop unpacking at the size that was asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def _refuse_other_archives(paths: list[str]) -> None:
    if any(path in ("mimetype", "[Content_Types].xml", "xl/workbook.xml") for path in paths):
        return
    if any("_assignsubmission_" in path for path in paths):
        raise FileError(N_("These submissions are attached files. groupgrade reads only online text."))
    if any(path.lower().endswith((".zip", ".csv", ".xlsx", ".ods")) for path in paths):
        raise FileError(N_("This archive holds other tables or archives. Unpack it, and give the file that is inside."))
