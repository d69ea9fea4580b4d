"""Jobs on the LMS queue. Each takes a task's id and its own, and is safe to run twice."""

from lti_tool.grading import clearances, deliveries, pulls
from lti_tool.grading.roster import refresh
from lti_tool.grading.runs import perform
from workers import shared


def roster(task_id: int, job_id: str) -> None:
    perform(shared.tool(), task_id, job_id, refresh)


def clear(task_id: int, job_id: str) -> None:
    perform(shared.tool(), task_id, job_id, clearances.check)


def pull(task_id: int, job_id: str) -> None:
    perform(shared.tool(), task_id, job_id, pulls.pull)


def deliver(task_id: int, job_id: str) -> None:
    perform(shared.tool(), task_id, job_id, deliveries.deliver)
