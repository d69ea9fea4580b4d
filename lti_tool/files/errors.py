from lti_tool.files.limits import MAX_FILE_BYTES, MEGABYTE
from lti_tool.messages import N_, UserError


class FileError(UserError):
    """A file cannot be read. The message names the cause and, where there is one, the line."""


def too_large() -> FileError:
    return FileError(
        N_("The file is too large: the limit is %(megabytes)s MB, also once unpacked. Split it by question."),
        megabytes=MAX_FILE_BYTES // MEGABYTE,
    )


def excerpt(text: str) -> str:
    """As much of a cell as fits in a one-line message, without control characters."""
    shown = "".join(character if character.isprintable() else " " for character in text[:60]).strip()
    return shown + "…" if len(text) > 60 else shown
