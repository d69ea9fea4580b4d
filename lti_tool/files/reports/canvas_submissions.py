"""A Canvas assignment's "Download Submissions" archive, as `lib/content_zipper.rb` writes it.

A member's name is "name_[LATE_]701" or, under anonymous grading, "[LATE_]anon_a1B2c". Then comes "_text.html" for a
text entry, "_link.html" for an address, or an attachment's id and name.
"""

import html
import re
import zipfile
from collections import defaultdict

from lti_tool.files.errors import FileError, Tally, too_large
from lti_tool.files.limits import MAX_ANSWERS
from lti_tool.files.reports import archives
from lti_tool.files.reports.archives import Folder
from lti_tool.files.sheet import AttachedFile, Row, Sheet
from lti_tool.markers import marker
from lti_tool.messages import N_

KIND = N_("Canvas's submissions archive")

_OWNER = r"(?:(?:LATE_)?(?P<anonymous>anon_[A-Za-z\d]{5})|.{0,255}?_(?P<id>\d{1,20}))"
_PAGE = re.compile(rf"{_OWNER}_(?P<kind>text|link)\.html")
_ATTACHMENT = re.compile(rf"{_OWNER}_\d{{1,20}}_(?P<name>.+)")
#: Canvas heads each page with the assignment's title and the student's name.
_HEADING = re.compile(rb"<body>\s*+<h1>.{0,1000}?</h1>", re.DOTALL)
_ADDRESS = re.compile(rb'content="0; url=([^"]{1,2000})"')


def read_canvas_submissions(archive: zipfile.ZipFile) -> Sheet | None:
    """None if it is not Canvas's. An archive within it is never opened."""
    named = [(member.filename.rpartition("/")[2], member) for member in archives.members(archive)]
    page_count = sum(bool(_PAGE.fullmatch(name)) for name, _ in named)
    if not page_count:
        if named and all(_ATTACHMENT.fullmatch(name) for name, _ in named):
            raise archives.only_files()
        return None
    if page_count > MAX_ANSWERS:
        raise too_large()
    folders = _folders(archive, named)
    archives.check_markup(folders.values())

    sheet = Sheet(KIND)
    tally = Tally()
    for line, (student, folder) in enumerate(folders.items(), 1):
        work = archives.work_in(folder)
        row = Row(line, "", student, work.text, identified=student.isdecimal())
        row.files = work.files
        row.fingerprint = work.fingerprint
        sheet.rows.append(row)
        tally.count(row)
    return sheet


def _folders(archive: zipfile.ZipFile, named: list[tuple[str, zipfile.ZipInfo]]) -> dict[str, Folder]:
    """By the student's id, or by what stands for it under anonymous grading."""
    folders: defaultdict[str, Folder] = defaultdict(Folder)
    for name, member in named:
        page = _PAGE.fullmatch(name)
        attachment = _ATTACHMENT.fullmatch(name)
        if not (page or attachment):
            continue
        content = archives.unpacked(archive, member)
        # "team_1_701_text.html" may be the text of 701, or a file of 1's that is named text.html.
        if page and (_HEADING.search(content) or not attachment):
            folder = folders[page["anonymous"] or page["id"]]
            if folder.page is not None:
                raise FileError(N_("This archive has two texts from one student. Give one assignment's at a time."))
            folder.page = _HEADING.sub(b"<body>", content, count=1) if page["kind"] == "text" else _link(content)
        elif attachment:
            folder = folders[attachment["anonymous"] or attachment["id"]]
            folder.handed_in.append(AttachedFile(attachment["name"], content))
    return folders


def _link(page: bytes) -> bytes:
    """No model reads what is behind an address, so it is named as a file is."""
    found = _ADDRESS.search(page)
    address = found[1].decode(errors="replace") if found else "…"
    return html.escape(marker("file", address)).encode()
