"""A Moodle assignment's "Download all submissions" archive."""

import base64
import binascii
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import blake2s

from lti_tool.files.errors import FileError, Tally, too_large
from lti_tool.files.limits import MAX_ANSWERS, MAX_FILE_BYTES, MAX_MEMBERS, MAX_PARTS
from lti_tool.files.sheet import AttachedFile, Row, Sheet
from lti_tool.markers import attached_to, marker
from lti_tool.markup import media_fingerprint, text_of_html
from lti_tool.messages import N_

KIND = N_("Moodle's submissions archive")

# In a folder per student, or with the folder's name as a prefix. Moodle takes underscores out of names.
# The archive may have been unpacked, and packed again inside a folder.
_MEMBER = re.compile(
    r"(?<![^/])(?P<name>[^/_]*+)(?:_(?P<number>\d{1,15}))?_assignsubmission_(?P<plugin>onlinetext|file)_?[/_](?P<path>.+)"
)
#: Opens each member's entry, so members can be counted before `zipfile` holds them all in memory.
_DIRECTORY_ENTRY = b"PK\x01\x02"
_PAGE = "onlinetext.html"
_INLINE_PICTURE = re.compile(rb"data:image/(png|jpeg|gif|webp);base64,([\w+/=]+)")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


@dataclass(frozen=True)
class Submission:
    name: str
    #: The participant's number or, for a group's submission, the group's id. Nothing in the archive tells which.
    number: int | None
    text: str
    files: tuple[AttachedFile, ...] = ()
    fingerprint: str | None = None


@dataclass(slots=True)
class _Folder:
    """What the archive holds for one student or group."""

    page: bytes | None = None
    #: Put into the text with the editor.
    embedded: list[AttachedFile] = field(default_factory=list)
    handed_in: list[AttachedFile] = field(default_factory=list)


def read_submissions(data: bytes) -> list[Submission] | None:
    """None if `data` is no such archive. An archive within it is never opened."""
    if not data.startswith(b"PK"):
        return None
    if data.count(_DIRECTORY_ENTRY) > MAX_MEMBERS:
        raise too_large()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _read(archive)
    except _DAMAGE:
        raise FileError(N_("The file is damaged or has a password. Download it again.")) from None


def sheet_of(submissions: list[Submission]) -> Sheet:
    sheet = Sheet(KIND)
    tally = Tally()
    for line, submission in enumerate(submissions, 1):
        student = submission.name if submission.number is None else f"{submission.name}_{submission.number}"
        row = Row(line, "", student, submission.text, identified=False)
        sheet.rows.append(row)
        tally.count(row)
    sheet.warn(N_("The archive has no email addresses, and does not tell drafts from work that was handed in."))
    return sheet


def _read(archive: zipfile.ZipFile) -> list[Submission] | None:
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_FILE_BYTES:
        raise too_large()
    named = [(found, member) for member in members if (found := _named(member))]
    page_count = sum(_is_page(found) for found, _ in named)
    if not page_count:
        _refuse_other_archives([member.filename for member in members])
        return None
    if page_count > MAX_ANSWERS:
        raise too_large()
    folders = _folders(archive, named)
    pages = (folder.page for folder in folders.values() if folder.page)
    if sum(page.count(b"<") + page.count(b"&") for page in pages) > MAX_PARTS:
        raise too_large()
    return [_submission(name, number, folder) for (_, name, number), folder in folders.items()]


def _named(member: zipfile.ZipInfo) -> re.Match[str] | None:
    if member.is_dir() or "__MACOSX" in member.filename.split("/") or member.filename.endswith(".DS_Store"):
        return None
    return _MEMBER.search(member.filename)


def _is_page(found: re.Match[str]) -> bool:
    return found["plugin"] == "onlinetext" and found["path"] == _PAGE


def _folders(
    archive: zipfile.ZipFile, named: list[tuple[re.Match[str], zipfile.ZipInfo]]
) -> dict[tuple[str, str, int | None], _Folder]:
    """By the path above the folder, the name and the number."""
    folders: defaultdict[tuple[str, str, int | None], _Folder] = defaultdict(_Folder)
    for found, member in named:
        above = member.filename[: found.start()]
        number = int(found["number"]) if found["number"] else None
        folder = folders[above, found["name"], number]
        content = _unpacked(archive, member)
        if _is_page(found):
            folder.page = content
        else:
            files = folder.handed_in if found["plugin"] == "file" else folder.embedded
            files.append(AttachedFile(found["path"].rpartition("/")[2], content))
    return folders


def _submission(name: str, number: int | None, folder: _Folder) -> Submission:
    page = folder.page or b""
    html = page.decode(errors="replace")
    text = text_of_html(html)
    shown: list[AttachedFile] = []
    listed = sorted(folder.handed_in, key=lambda file: file.name)
    if attached_to(text):
        shown = [*folder.embedded, *_inline_pictures(page)]
    elif b"href" in page:
        # Without a picture or a link, an embedded file is one that the student took out of the text again.
        listed += folder.embedded
    text = "\n".join([text, *(marker("file", file.name) for file in listed)]).strip()
    if not attached_to(text):
        return Submission(name, number, text)
    files = (*shown, *listed)
    return Submission(name, number, text, files, _fingerprint(html, files))


def _inline_pictures(page: bytes) -> Iterator[AttachedFile]:
    for count, found in enumerate(_INLINE_PICTURE.finditer(page), 1):
        try:
            yield AttachedFile(f"{count}.{found[1].decode()}", base64.b64decode(found[2]))
        except binascii.Error:
            continue


def _fingerprint(html: str, files: tuple[AttachedFile, ...]) -> str:
    parts = sorted(blake2s(file.content).hexdigest() for file in files) or [media_fingerprint(html)]
    return blake2s(" ".join(parts).encode()).hexdigest()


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
