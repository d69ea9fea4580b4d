"""What a worker process keeps between jobs."""

from functools import cache
from typing import TYPE_CHECKING

from lti_tool.engines import engine_for
from lti_tool.runtime.tool import Tool
from lti_tool.settings import Settings

if TYPE_CHECKING:
    from nlp.engine import Engine


@cache
def tool() -> Tool:
    return Tool(Settings())


@cache
def engine() -> "Engine":
    """One per process, so that the models stay loaded between jobs. A worker that only sends grades never loads it."""
    return engine_for(tool().settings)
