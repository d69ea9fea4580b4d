"""Writing a file whole or not at all."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO


@contextmanager
def whole_file(path: Path) -> Iterator[TextIO]:
    """A UTF-8 stream whose text takes the place of `path` only if the block ends well."""
    if path.exists() and not path.is_file():
        # A pipe or a device such as /dev/null must be written to, never replaced.
        with path.open("w", encoding="utf-8", newline="") as stream:
            yield stream
        return
    path = path.resolve()
    draft = path.with_name(f".groupgrade-{secrets.token_hex(6)}")
    try:
        with draft.open("x", encoding="utf-8", newline="") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
