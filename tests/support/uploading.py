"""The upload page's steps."""

import csv
import io
from collections import defaultdict

from sqlalchemy import select

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Standing
from lti_tool.db.rubrics import Mark


def preview(world, teacher, *contents):
    url = teacher.post("upload", files=[("file", ("answers.csv", content)) for content in contents]).url
    world.work()
    return teacher.get(url)


def fields(form):
    """What a browser would send for the form as it stands."""
    sent = defaultdict(list)
    for box in form.select("input[name], select[name], textarea[name]"):
        if box.name == "select":
            sent[box["name"]].append((box.select_one("[selected]") or box.option)["value"])
        elif box.name == "textarea":
            sent[box["name"]].append(box.get_text())
        elif box.get("type") != "checkbox" or box.has_attr("checked"):
            sent[box["name"]].append(box.get("value", "on"))
    return dict(sent)


def take(teacher, page, **changes):
    """Post the form of a preview, an undo or a removal."""
    form = page.one("main form:has(button.primary)")
    return teacher.post(form["action"], **fields(form) | changes)


def upload(world, teacher, *contents, **changes):
    page = take(teacher, preview(world, teacher, *contents), **changes)
    assert page.status == 200, page.error
    return page


def table(*rows, header="student,answer,score,key"):
    return "\n".join([header, *rows]) + "\n"


def worksheet(*texts, first_number=11, domain="example.com"):
    """Student n hands in the n-th text, or has only a draft if it is None. With no domain, marking is blind."""
    header = ["Identifier", "Email address", "Status", "Grade", "Maximum Grade", "Online text"]
    rows = [
        [f"Participant {first_number + n}", domain and f"s{n + 1}@{domain}", status, "", "10", text or ""]
        for n, text in enumerate(texts)
        for status in ["Draft" if text is None else "Submitted"]
    ]
    written = io.StringIO()
    csv.writer(written).writerows([header, *rows])
    return written.getvalue()


def counts(page):
    """What a preview counts, by kind."""
    return {row["class"][0].removeprefix("count-"): int(row.strong.get_text()) for row in page.all(".counts > div")}


def work(world, question=1):
    """Each current answer's text and points, by its author's name."""
    with world.tool.session() as db:
        question_id = db.scalars(select(Activity).order_by(Activity.id)).first().questions[question - 1].id
        rows = (
            select(Person.name, Answer.text, Mark.points)
            .select_from(Answer)
            .join(Person)
            .outerjoin(Standing)
            .outerjoin(Mark)
        )
        current = db.execute(rows.where(Answer.current, Answer.question_id == question_id))
        return {name: (text, points) for name, text, points in current}


def undo_page(teacher):
    return teacher.get(teacher.get("upload").one("a[href*='/undo/']")["href"])
