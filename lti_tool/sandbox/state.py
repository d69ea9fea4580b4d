"""The lock around the practice LMS's data, and the file that keeps it between runs."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

#: Changes within this many seconds share one write.
SAVE_DELAY = 0.5


class State:
    def __init__(self, file: Path | None, dump: Callable[[], bytes]) -> None:
        self.lock = threading.RLock()
        self._dump = dump
        self._file = file
        self._timer: threading.Timer | None = None

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self.lock:
            yield
            self.changed()

    def changed(self) -> None:
        with self.lock:
            if self._file and not self._timer:
                self._timer = threading.Timer(SAVE_DELAY, self.save)
                # The process waits for it, so that the last changes are not lost on exit.
                self._timer.daemon = False
                self._timer.start()

    def save(self) -> None:
        if not self._file:
            return
        with self.lock:
            self._cancel()
            data = self._dump()
            self._file.parent.mkdir(parents=True, exist_ok=True)
            draft = self._file.with_name(f"{self._file.name}.{os.getpid()}.new")
            # It holds the private key.
            draft.touch(0o600)
            draft.write_bytes(data)
            draft.replace(self._file)

    def load(self, restore: Callable[[bytes], None]) -> bool:
        """Give the file's content to `restore`, whose changes need no saving. Tells whether there is a file."""
        if not self._file or not self._file.exists():
            return False
        with self.lock:
            restore(self._file.read_bytes())
            self._cancel()
        return True

    def _cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
