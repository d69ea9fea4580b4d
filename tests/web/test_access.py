"""Rule 6: a launch opens one course, in one role."""

import re
from urllib.parse import urlsplit

import requests

from lti_tool.web.access import ANYONE, STUDENT
from tests.support.visitor import Visitor
from tests.support.world import Campus

PUBLIC = {"/", "/healthz", "/metrics", "/static/<path:filename>"} | {
    f"/lti/{path}" for path in ("jwks", "launch", "login", "consent", "register/<code>", "canvas.json")
}
FOR_STUDENTS = {"", "answers", "draft", "second-look/1", "results"}


def private_routes(app):
    """(method, path within a visit), with every id set to 1: the first activity's."""
    for rule in app.url_map.iter_rules():
        if rule.rule not in PUBLIC:
            assert rule.rule.startswith("/v/<visit_id>/"), f"{rule.rule} is neither listed as public nor in a visit"
            roles = app.view_functions[rule.endpoint].roles
            path = re.sub("<.*?>", "1", rule.rule.removeprefix("/v/<visit_id>/"))
            assert ANYONE not in roles
            assert (STUDENT in roles) == (path in FOR_STUDENTS)
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                yield method, path


def send(visitor, method, path):
    return visitor.get(path) if method == "GET" else visitor.post(path)


def test_every_route_refuses_those_it_is_not_for(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "words of student one")
    teacher.grade({"words of student one": "Correct"})
    teacher.release()
    moodle.work()
    owner, classmate = moodle.launch("s1", link), moodle.launch("s2", link)
    assert owner.post("second-look/1", reason="words of protest").status == 200
    teacher.upload("student,answer\ns2,words of student two")
    _, neighbour = moodle.activity(course=moodle.add_course("c2"))
    elsewhere = Campus("moodle", moodle.tool_url)
    moodle.register(elsewhere.lms)
    _, namesake = elsewhere.activity()
    elsewhere.close()
    before = teacher.get(teacher.question()).text

    routes = list(private_routes(moodle.app))
    assert len(routes) > 40
    for method, path in routes:
        home = owner.home if path in FOR_STUDENTS else teacher.home
        for token in ("", classmate.token, neighbour.token, namesake.token):
            assert send(Visitor(home, token), method, path).status in (401, 403), path
        for visitor in (classmate, neighbour, namesake):
            page = send(visitor, method, path)
            assert "words of" not in page.text, path
            assert page.status < 500, path
            if visitor is classmate:
                assert (page.status == 403) == (path not in FOR_STUDENTS), path
            elif "1" in path:
                assert page.status == (403 if path in FOR_STUDENTS else 404), path
    assert teacher.get(teacher.question()).text == before


def test_a_student_sees_only_their_own_answer_and_never_the_key(moodle):
    link, _ = moodle.activity()
    moodle.answer(link, "first text", "second text")
    source = moodle.launch("s2", link).get().reply.text
    assert "second text" in source
    assert "first text" not in source
    assert "Canberra" not in source


def test_a_form_needs_more_than_the_cookie(moodle):
    link, _ = moodle.activity()
    student = moodle.launch("s1", link)
    url, form, cookies = f"{student.home}answers", {"answer-1": "forged"}, {"groupgrade": student.token}
    assert requests.post(url, form, cookies=cookies).status_code == 403
    with_token = form | {"token": student.token}
    assert requests.post(url, with_token, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert "forged" not in student.get().text


def test_only_the_platform_may_frame_a_page_and_no_address_holds_the_token(moodle):
    _, teacher = moodle.activity()
    page = teacher.get()
    assert page.reply.headers["Content-Security-Policy"].endswith(f"frame-ancestors {moodle.server.url}")
    assert not [link for link in page.all("a") if teacher.token in link["href"]]
    assert teacher.token not in teacher.home


def test_the_full_window_opens_only_pages_of_its_own_visit(moodle):
    link, teacher = moodle.activity()
    home = urlsplit(teacher.home).path
    other = urlsplit(moodle.launch("t1", link).home).path

    def opened(page):
        return teacher.post("window", page=page).one("#login")["data-next"]

    assert opened(f"{home}questions/1?q=a#row") == f"{home}questions/1?q=a#row"
    assert {opened(page) for page in ("", f"/{home}", other, f"{home}../..{other}", f"{home}pull")} == {home}


def test_text_stays_text(moodle):
    markup = "<img src=x>&amp;</textarea>"
    link, teacher = moodle.activity([(markup, markup, "1")], title=markup)
    moodle.answer(link, markup)
    moodle.work()
    teacher.add_mark(markup, "1", markup)
    teacher.grade({markup: markup})
    pages = [teacher.get(), teacher.get("edit"), teacher.get(teacher.question()), teacher.get("release")]
    for page in [*pages, moodle.launch("s1", link).get()]:
        assert markup in page.text
        assert not page.all("img")
