"""Rendering the picker, which also stands in for an activity that the LMS has yet to let a member of staff grade."""

from flask import render_template, request

from lti_tool.db.sources import LmsPermissions
from lti_tool.db.tasks import Task
from lti_tool.grading.launch import lms_permissions
from lti_tool.grading.sources import pulled_sources
from lti_tool.jobs import tasks
from lti_tool.platforms import credentials
from lti_tool.web import context


def render(*, gated: bool = False) -> str:
    """`gated` says that it is shown in place of the visit's activity."""
    db = context.db()
    visit = context.visit()
    task = tasks.find(db, tasks.Kind.PERMISSIONS, visit.person_id)
    permissions = None if gated else lms_permissions.of(db, visit)
    state = _state(permissions, task)
    return render_template(
        "picker.html",
        activity=context.activity() if gated else None,
        state=state,
        task=task,
        offers=pulled_sources.choices(db, visit.course_id, permissions, pullable=state == "ready"),
        wanted=request.args.get("open"),
        may_write=not gated and _may_write_questions(),
    )


def _state(permissions: LmsPermissions | None, task: Task | None) -> str:
    visit = context.visit()
    platform = visit.course.platform
    if not platform.encrypted_secret:
        return "unset"
    if credentials.needs_consent(context.db(), platform, visit.person):
        return "consent"
    if permissions:
        return "ready"
    return "checking" if task and task.busy else "refused"


def _may_write_questions() -> bool:
    visit = context.visit()
    if visit.deep_link:
        return True
    return bool(visit.activity_id) and not context.activity().questions
