"""What the LMSs' archives of submissions share: opening them within the limits, and a student's text and files."""

import base64
import binascii
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import blake2s

from lti_tool.files.errors import FileError, too_large
from lti_tool.files.limits import MAX_FILE_BYTES, MAX_MEMBERS, MAX_PARTS
from lti_tool.files.sheet import AttachedFile
from lti_tool.markers import attached_to, marker
from lti_tool.markup import media_fingerprint, text_of_html
from lti_tool.messages import N_

#: Opens each member's entry, so members can be counted before `zipfile` holds them all in memory.
_DIRECTORY_ENTRY = b"PK\x01\x02"
_INLINE_PICTURE = re.compile(rb"data:image/(png|jpeg|gif|webp);base64,([\w+/=]+)")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


@dataclass(frozen=True)
class Work:
    """What one student or group handed in."""

    text: str
    files: tuple[AttachedFile, ...] = ()
    fingerprint: str | None = None


@dataclass(slots=True)
class Folder:
    """What the archive holds for one student or group."""

    page: bytes | None = None
    #: Put into the text with the editor.
    embedded: list[AttachedFile] = field(default_factory=list)
    handed_in: list[AttachedFile] = field(default_factory=list)


@contextmanager
def opened(data: bytes) -> Iterator[zipfile.ZipFile]:
    if data.count(_DIRECTORY_ENTRY) > MAX_MEMBERS:
        raise too_large()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise too_large()
            yield archive
    except _DAMAGE:
        raise FileError(N_("The file is damaged or has a password. Download it again.")) from None


def members(archive: zipfile.ZipFile) -> Iterator[zipfile.ZipInfo]:
    """Without folders, and without what macOS adds when it packs them again."""
    for member in archive.infolist():
        if not (member.is_dir() or "__MACOSX" in member.filename.split("/") or member.filename.endswith(".DS_Store")):
            yield member


def unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # A member may lie about its size. Only these two methods stop unpacking at the size that was asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def only_files() -> FileError:
    return FileError(N_("These submissions are attached files. groupgrade reads only online text."))


def check_markup(folders: Collection[Folder]) -> None:
    pages = (folder.page for folder in folders if folder.page)
    if sum(page.count(b"<") + page.count(b"&") for page in pages) > MAX_PARTS:
        raise too_large()


def work_in(folder: Folder) -> Work:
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
        return Work(text)
    files = (*shown, *listed)
    return Work(text, files, _fingerprint(html, files))


def _inline_pictures(page: bytes) -> Iterator[AttachedFile]:
    for count, found in enumerate(_INLINE_PICTURE.finditer(page), 1):
        try:
            yield AttachedFile(f"{count}.{found[1].decode()}", base64.b64decode(found[2]))
        except binascii.Error:
            continue


def _fingerprint(html: str, files: tuple[AttachedFile, ...]) -> str:
    parts = sorted(blake2s(file.content).hexdigest() for file in files) or [media_fingerprint(html)]
    return blake2s(" ".join(parts).encode()).hexdigest()
