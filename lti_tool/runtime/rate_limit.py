"""How many requests one person may make in a minute."""

import time

from redis import RedisError

from lti_tool.runtime.tool import Tool


def over_rate(tool: Tool, person_id: int) -> bool:
    """Count a request. While Redis is down nobody is refused: an answer matters more than the limit."""
    key = f"groupgrade:rate:{person_id}:{int(time.time() // 60)}"
    try:
        if (count := tool.redis.incr(key)) == 1:
            tool.redis.expire(key, 60)
    except RedisError:
        return False
    return count > tool.settings.requests_per_minute
