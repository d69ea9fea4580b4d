"""Whether the tool can do its job."""

from contextlib import suppress

from redis import RedisError
from rq import Worker
from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from lti_tool.db.platforms import ToolKey
from lti_tool.grading.kinds import LMS, MODELS
from lti_tool.grading.tool import Tool


def health(tool: Tool) -> dict[str, bool]:
    up = {"database": False, "queue": False, "workers": False}
    with suppress(OperationalError), tool.session() as db:
        up["database"] = db.scalar(select(ToolKey.id).limit(1)) is not None
    with suppress(RedisError):
        served = {
            name for worker in Worker.all(connection=tool.redis, serializer="json") for name in worker.queue_names()
        }
        up |= {"queue": True, "workers": {MODELS, LMS} <= served}
    return up
