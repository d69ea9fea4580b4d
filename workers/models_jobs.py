"""Jobs on the models queue. Each takes a task's id and its own, and is safe to run twice."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from lti_tool.grading.suggesting import analysis, outputs
from lti_tool.jobs.runs import Run, perform
from lti_tool.messages import N_, UserError
from workers import shared

if TYPE_CHECKING:
    from nlp.engine import Engine


def _with_engine(job: Callable[[Run, "Engine"], None], run: Run) -> None:
    from nlp.models import ModelError

    try:
        job(run, shared.engine())
    except ModelError as error:
        raise UserError(N_("The language models cannot be loaded: %(cause)s"), cause=str(error)) from None


def analyse(task_id: int, job_id: str) -> None:
    perform(shared.tool(), task_id, job_id, partial(_with_engine, analysis.analyse))


def read(task_id: int, job_id: str) -> None:
    perform(shared.tool(), task_id, job_id, partial(_with_engine, outputs.read))
