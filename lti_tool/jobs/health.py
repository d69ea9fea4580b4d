"""Whether the tool can do its job."""

from collections.abc import Iterable
from contextlib import suppress

from redis import RedisError

from lti_tool.jobs.kinds import LMS, MODELS
from lti_tool.runtime.tool import Tool

#: Seconds for which a worker's word that it is there counts.
PRESENCE = 10


def _key(queue: str) -> str:
    return f"groupgrade:served:{queue}"


def report_presence(tool: Tool, queues: Iterable[str]) -> None:
    """RQ's own list of workers keeps dead ones for a minute, and loses live ones when Redis restarts."""
    for queue in queues:
        tool.redis.set(_key(queue), 1, ex=PRESENCE)


def health(tool: Tool) -> dict[str, bool]:
    up = {"database": tool.storage.works(), "queue": False, "workers": False}
    with suppress(RedisError):
        up |= {"queue": True, "workers": tool.redis.exists(_key(MODELS), _key(LMS)) == 2}
    return up
