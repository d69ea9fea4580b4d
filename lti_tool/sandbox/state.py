"""The lock around the practice LMS's data, and the file that keeps it between runs."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter

from lti_tool.sandbox.classroom import Course, Link, Person
from lti_tool.sandbox.coursework import Coursework
from lti_tool.sandbox.gradebook import Column

if TYPE_CHECKING:
    from lti_tool.sandbox.lms import PracticeLms

#: Changes within this many seconds share one write.
SAVE_DELAY = 0.5


@dataclass
class _SavedLink:
    id: str
    title: str
    custom: dict[str, str]
    column_id: str | None
    due_at: datetime | None
    published: bool


@dataclass
class _SavedCourse:
    id: str
    title: str
    language: str
    concluded: bool
    people: dict[str, Person]
    columns: dict[str, Column]
    links: list[_SavedLink]
    coursework: dict[str, Coursework]


@dataclass
class _SavedLms:
    private_key: str
    last_id: int
    courses: list[_SavedCourse]


_FORMAT = TypeAdapter(_SavedLms)


def _values(source: object, shape: Any, **replaced: Any) -> dict[str, Any]:
    return {field.name: getattr(source, field.name) for field in fields(shape)} | replaced


class State:
    def __init__(self, lms: PracticeLms, file: Path | None) -> None:
        self.lock = threading.RLock()
        self._lms = lms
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
        lms = self._lms
        with self.lock:
            self._cancel()
            courses = []
            for course in lms.courses.values():
                links = [_SavedLink(**_values(link, _SavedLink)) for link in course.links]
                courses.append(_SavedCourse(**_values(course, _SavedCourse, links=links)))
            data = _FORMAT.dump_json(_SavedLms(lms.key.pem, lms.last_id, courses))
            self._file.parent.mkdir(parents=True, exist_ok=True)
            draft = self._file.with_name(f"{self._file.name}.{os.getpid()}.new")
            # It holds the private key.
            draft.touch(0o600)
            draft.write_bytes(data)
            draft.replace(self._file)

    def load(self) -> str | None:
        """Restore the courses and return the private key, if there is a file."""
        if not self._file or not self._file.exists():
            return None
        saved, lms = _FORMAT.validate_json(self._file.read_bytes()), self._lms
        with self.lock:
            lms.last_id = saved.last_id
            for record in saved.courses:
                course = lms.courses[record.id] = Course(lms, **_values(record, _SavedCourse, links=[]))
                course.links = [Link(lms, course, **_values(link, _SavedLink)) for link in record.links]
            self._cancel()
        return saved.private_key

    def _cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
