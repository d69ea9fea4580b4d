"""How many requests one person may make in a minute."""

import time

from redis import RedisError

from lti_tool.runtime.tool import Tool

_MINUTE = 60


def over_rate(tool: Tool, person_id: int) -> bool:
    """Count a request. While Redis is down nobody is refused: an answer matters more than the limit."""
    key = f"groupgrade:rate:{person_id}:{int(time.time() // _MINUTE)}"
    try:
        count = tool.redis.incr(key)
        if count == 1:
            tool.redis.expire(key, _MINUTE)
    except RedisError:
        return False
    return count > tool.settings.requests_per_minute
