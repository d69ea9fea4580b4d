"""The form of one student's answers. Beside each field it carries what that held, so only her changes are saved."""

from flask import abort, request

from lti_tool.grading.marking.students import Change, TypedRemark
from lti_tool.runtime import forms
from lti_tool.web.ids import parse_id, posted_id


def posted_changes() -> list[Change]:
    changes = (_change(parse_id(text) or abort(400)) for text in request.form.getlist("answer"))
    return [change for change in changes if change.mark_ids or change.remark]


def is_changed(name: str) -> bool:
    form = request.form
    return name in form and forms.plain(form[name]) != forms.plain(form.get(f"was-{name}", ""))


def _change(answer_id: int) -> Change:
    form = request.form
    chosen = (posted_id(name) for name in form if name.startswith(f"mark-{answer_id}-") and is_changed(name))
    adjustment, comment = f"adjustment-{answer_id}", f"comment-{answer_id}"
    remark = None
    if is_changed(adjustment) or is_changed(comment):
        remark = TypedRemark(form[adjustment], form[comment], form[f"seen-{answer_id}"])
    return Change(answer_id, [mark_id for mark_id in chosen if mark_id], remark)
