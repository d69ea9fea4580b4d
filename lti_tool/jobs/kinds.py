"""The kinds of background work, and the queue of each."""

from enum import StrEnum

#: Model work has a queue to itself, so that grouping a large class holds up no release.
MODELS = "models"
LMS = "lms"
#: Large questions and their chunks. Each model worker serves it on a second thread, so a small class waits for none.
CHUNKS = "chunks"


class Kind(StrEnum):
    """Each is a function of its name in `workers.models_jobs` or `workers.lms_jobs`. Its value is what is stored."""

    ANALYSE = "analyse"  # a question
    READ = "read"  # a chunk of a large question
    ROSTER = "roster"  # a course
    PERMISSIONS = "clear"  # a member of staff
    PULL = "pull"  # an activity
    DELIVER = "deliver"  # an activity


def worker_of(kind: str) -> str:
    return MODELS if kind in (Kind.ANALYSE, Kind.READ) else LMS
