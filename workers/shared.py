"""What a worker process keeps between jobs."""

from functools import cache
from typing import TYPE_CHECKING

from lti_tool.grading.tool import Tool
from lti_tool.settings import Settings

if TYPE_CHECKING:
    from nlp.engine import Engine


@cache
def tool() -> Tool:
    return Tool(Settings())


@cache
def engine() -> "Engine":
    """One per process, so that the models stay loaded between jobs. A worker that only sends grades never loads it."""
    from nlp.engine import Engine

    settings = tool().settings
    return Engine(settings.models_dir, threads=settings.model_threads)
