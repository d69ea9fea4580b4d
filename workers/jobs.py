"""The jobs. Each takes a task's id and its own, and is safe to run twice."""

from functools import cache
from typing import TYPE_CHECKING

from lti_tool.grading import analysis, deliveries
from lti_tool.grading.roster import refresh
from lti_tool.grading.runs import Run, perform
from lti_tool.grading.tool import Tool
from lti_tool.messages import N_, UserError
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
    return Engine(settings.models_dir, settings.data_dir / "outputs")


def _analyse(run: Run) -> None:
    from nlp.models import ModelError

    try:
        analysis.analyse(run, engine())
    except ModelError as error:
        raise UserError(N_("The language models cannot be loaded: %(cause)s"), cause=str(error)) from None


def analyse(task_id: int, job_id: str) -> None:
    perform(tool(), task_id, job_id, _analyse)


def roster(task_id: int, job_id: str) -> None:
    perform(tool(), task_id, job_id, refresh)


def deliver(task_id: int, job_id: str) -> None:
    perform(tool(), task_id, job_id, deliveries.deliver)
