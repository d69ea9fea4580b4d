"""Telling one set of a student's pictures and files from another."""

from collections.abc import Iterable, Sequence
from typing import Any

from lti_tool.markers import marker
from lti_tool.markup import media_fingerprint


def fingerprint_of(files: Iterable[dict[str, Any]], html: str) -> str:
    """A picture that is replaced keeps its name and address in Moodle, so sizes and times count too."""
    described = sorted(f"{file['filename']} {file.get('filesize')} {file.get('timemodified')}" for file in files)
    return "\n".join([media_fingerprint(html), *described])


def essay_of(text: str, html: str, files: Sequence[dict[str, Any]]) -> tuple[str, str]:
    """An essay's text with the names of its attachments, and its fingerprint. Each file names its `area`."""
    attached = [marker("file", file["filename"]) for file in files if file["area"] == "attachments"]
    return "\n".join([text, *attached]), fingerprint_of(files, html)
