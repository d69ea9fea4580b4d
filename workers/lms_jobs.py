"""Jobs on the LMS queue. Each takes a task's id and its own, and is safe to run twice."""

from lti_tool.grading import deliveries
from lti_tool.grading.roster import refresh
from lti_tool.grading.runs import perform
from workers import shared


def roster(task_id: int, job_id: str) -> None:
    perform(shared.tool(), task_id, job_id, refresh)


def deliver(task_id: int, job_id: str) -> None:
    perform(shared.tool(), task_id, job_id, deliveries.deliver)
