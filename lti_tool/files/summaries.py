"""A quiz report holds the LMS's summary of each response, with words in it that the student did not write."""

import re

from lti_tool.markers import marker

_EMPTY_CLOZE = re.compile(r"\s*+(?:parte?\s\d{1,4}:\s*+;?\s*+)++")
#: Moodle adds this straight after an essay's text: "Attachments: a.pdf (12.3 KB), b.png (1 MB)".
_FILE_LIST = re.compile(r"(?:Attachments|Allegati):\s([^\n]{1,2000}+)\s*+\Z")
_FILE_ENDING = re.compile(r"(?:\(\d[\d.,]*\s?(?:bytes?|[KMGT]B)\)|\w\.[A-Za-z]\w{1,4})\Z")
_BETWEEN_FILES = re.compile(r"(?<=\)),\s")
#: All that is left of a picture is its description, which an editor fills in with the file's name.
_PICTURE = re.compile(r"\[([^\[\]\n:]{1,200}\.(?:png|jpe?g|gif|webp|svg|bmp|heic))\]", re.IGNORECASE)


def answer_in(summary: str) -> str:
    """A cloze with every part empty is a blank."""
    return "" if _EMPTY_CLOZE.fullmatch(summary) else with_markers(summary)


def with_markers(summary: str) -> str:
    """The text, with its pictures and files named as in any other answer."""
    text = _PICTURE.sub(lambda picture: marker("img", picture[1]), summary)
    listed = _FILE_LIST.search(text)
    if not listed or not _FILE_ENDING.search(listed[1].rstrip()):
        return text
    files = (marker("file", name) for name in _BETWEEN_FILES.split(listed[1].rstrip()))
    return "\n".join([text[: listed.start()].rstrip(), *files]).lstrip("\n")
