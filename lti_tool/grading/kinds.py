"""The kinds of background work, and the queue of each."""

from enum import StrEnum

#: Model work has a queue to itself, so that grouping a large class holds up no release.
MODELS, LMS = "models", "lms"
#: Model workers take from this queue and theirs by turns, so that a small class never waits behind a huge one.
CHUNKS = "chunks"


class Kind(StrEnum):
    """Each is a function of that name in `workers.models_jobs` or `workers.lms_jobs`. The comment names its subject."""

    ANALYSE = "analyse"  # a question
    READ = "read"  # a chunk of a large question
    ROSTER = "roster"  # a course
    CLEAR = "clear"  # a member of staff
    PULL = "pull"  # an activity
    DELIVER = "deliver"  # an activity


def worker_of(kind: str) -> str:
    return MODELS if kind in (Kind.ANALYSE, Kind.READ) else LMS


def queue_of(kind: str) -> str:
    return CHUNKS if kind == Kind.READ else worker_of(kind)
