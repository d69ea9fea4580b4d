"""Jobs on the models queue. Each takes a task's id and its own, and is safe to run twice."""

from lti_tool.grading import analysis
from lti_tool.grading.runs import Run, perform
from lti_tool.messages import N_, UserError
from workers import shared


def _analyse(run: Run) -> None:
    from nlp.models import ModelError

    try:
        analysis.analyse(run, shared.engine())
    except ModelError as error:
        raise UserError(N_("The language models cannot be loaded: %(cause)s"), cause=str(error)) from None


def analyse(task_id: int, job_id: str) -> None:
    perform(shared.tool(), task_id, job_id, _analyse)
