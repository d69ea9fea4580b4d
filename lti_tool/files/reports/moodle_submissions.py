"""A Moodle assignment's "Download all submissions" archive."""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass

from lti_tool.files.errors import Tally, too_large
from lti_tool.files.limits import MAX_ANSWERS
from lti_tool.files.reports import archives
from lti_tool.files.reports.archives import Folder, Work
from lti_tool.files.sheet import AttachedFile, Row, Sheet
from lti_tool.messages import N_

KIND = N_("Moodle's submissions archive")

# In a folder per student, or with the folder's name as a prefix. Moodle takes underscores out of names.
# The archive may have been unpacked, and packed again inside a folder.
_MEMBER = re.compile(
    r"(?<![^/])(?P<name>[^/_]*+)(?:_(?P<number>\d{1,15}))?_assignsubmission_(?P<plugin>onlinetext|file)_?[/_](?P<path>.+)"
)
_PAGE = "onlinetext.html"


@dataclass(frozen=True)
class Submission:
    name: str
    #: The participant's number or, for a group's submission, the group's id. Nothing in the archive tells which.
    number: int | None
    work: Work


def read_submissions(archive: zipfile.ZipFile) -> list[Submission] | None:
    """None if it is not Moodle's. An archive within it is never opened."""
    named = [(found, member) for member in archives.members(archive) if (found := _MEMBER.search(member.filename))]
    page_count = sum(_is_page(found) for found, _ in named)
    if not page_count:
        if any("_assignsubmission_" in path for path in archive.namelist()):
            raise archives.only_files()
        return None
    if page_count > MAX_ANSWERS:
        raise too_large()
    folders = _folders(archive, named)
    archives.check_markup(folders.values())
    return [Submission(name, number, archives.work_in(folder)) for (_, name, number), folder in folders.items()]


def sheet_of(submissions: list[Submission]) -> Sheet:
    sheet = Sheet(KIND)
    tally = Tally()
    for line, submission in enumerate(submissions, 1):
        student = submission.name if submission.number is None else f"{submission.name}_{submission.number}"
        row = Row(line, "", student, submission.work.text, identified=False)
        sheet.rows.append(row)
        tally.count(row)
    sheet.warn(N_("The archive has no email addresses, and does not tell drafts from work that was handed in."))
    return sheet


def _is_page(found: re.Match[str]) -> bool:
    return found["plugin"] == "onlinetext" and found["path"] == _PAGE


def _folders(
    archive: zipfile.ZipFile, named: list[tuple[re.Match[str], zipfile.ZipInfo]]
) -> dict[tuple[str, str, int | None], Folder]:
    """By the path above the folder, the name and the number."""
    folders: defaultdict[tuple[str, str, int | None], Folder] = defaultdict(Folder)
    for found, member in named:
        above = member.filename[: found.start()]
        number = int(found["number"]) if found["number"] else None
        folder = folders[above, found["name"], number]
        content = archives.unpacked(archive, member)
        if _is_page(found):
            folder.page = content
        else:
            files = folder.handed_in if found["plugin"] == "file" else folder.embedded
            files.append(AttachedFile(found["path"].rpartition("/")[2], content))
    return folders
