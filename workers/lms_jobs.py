"""Jobs on the LMS queue. Each takes a task's id and its own, and is safe to run twice."""

from lti_tool.grading.delivery import deliveries
from lti_tool.grading.intake import pulls
from lti_tool.grading.launch import lms_permissions
from lti_tool.grading.people.roster import refresh
from lti_tool.jobs.runs import perform
from workers import shared


def roster(task_id: int, job_id: str) -> None:
    perform(shared.tool(), task_id, job_id, refresh)


def permissions(task_id: int, job_id: str) -> None:
    perform(shared.tool(), task_id, job_id, lms_permissions.check)


def pull(task_id: int, job_id: str) -> None:
    perform(shared.tool(), task_id, job_id, pulls.pull)


def deliver(task_id: int, job_id: str) -> None:
    perform(shared.tool(), task_id, job_id, deliveries.deliver)
