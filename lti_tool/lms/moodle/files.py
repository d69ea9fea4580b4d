"""Telling one set of a student's pictures and files from another."""

from collections.abc import Iterable
from typing import Any

from lti_tool.markup import media_fingerprint


def fingerprint_of(files: Iterable[dict[str, Any]], html: str) -> str:
    """A picture that is replaced keeps its name and address in Moodle, so sizes and times count too."""
    described = sorted(f"{file['filename']} {file.get('filesize')} {file.get('timemodified')}" for file in files)
    return "\n".join([media_fingerprint(html), *described])
