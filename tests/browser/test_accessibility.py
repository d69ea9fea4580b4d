"""axe on every page. A new route or template fails this test until the tour below reaches it."""

import re
from pathlib import Path
from urllib.parse import parse_qsl, urljoin, urlsplit

import pytest
import requests
from flask import request, template_rendered
from sqlalchemy import select, update

from lti_tool.db.answers import Answer
from lti_tool.db.courses import Visit
from lti_tool.db.decisions import Scope
from lti_tool.lms.claims import PICKER
from lti_tool.platforms import invitations
from lti_tool.web.access import HEADER, PREFIX
from tests.files.samples import attached
from tests.support.axe import violations
from tests.support.chromium import snap
from tests.support.desk import fill
from tests.support.suggesting import audit, dictate
from tests.support.term import give, release
from tests.support.uploading import preview, take, undo_page, worksheet
from tests.support.world import CAPITAL, follow

pytestmark = pytest.mark.browser

#: GET routes that show no page.
NO_PAGE = {
    "static",
    "lti.jwks",
    "status.healthz",
    "status.metrics",
    "register.canvas",
    "grading.pulse",
    "grading.go_on",
}


class Tour:
    """Runs axe on pages, and remembers which routes and templates those came from."""

    def __init__(self, world, page):
        self.world, self.page = world, page
        self.rendered, self.endpoints, self.templates, self.found, self.seen = [], set(), set(), {}, set()
        template_rendered.connect(self._note, world.app)

    def _note(self, _, template, **__):
        # A page that is still open may be asking for news of itself.
        if request.headers.get("Sec-Fetch-Dest") != "empty":
            self.rendered.append((request.endpoint, template.name))

    def _check(self, url):
        endpoint, template = self.rendered[-1]
        self.endpoints.add(endpoint)
        self.templates.add(template)
        self.page.evaluate("document.querySelectorAll('details').forEach((d) => { d.name = ''; d.open = true })")
        if found := violations(self.page):
            self.found.setdefault(f"{template} at {urlsplit(url).path} {urlsplit(url).query}", []).extend(found)

    def open(self, visitor, path=""):
        self.page.set_extra_http_headers({HEADER: visitor.token})
        reply = self.page.goto(url := urljoin(visitor.home, path))
        if reply.ok:
            self._check(url)
        return reply.ok

    def walk(self, visitor):
        """Every GET route of a visit, with each id set to 1, and from there one link of each kind."""
        routes = [rule.rule for rule in self.routes() if rule.rule.startswith(PREFIX)]
        waiting = [urljoin(visitor.home, re.sub("<.*?>", "1", rule.removeprefix(f"{PREFIX}/"))) for rule in routes]
        while waiting:
            parts = urlsplit(url := waiting.pop(0))
            query = dict(parse_qsl(parts.query))
            kind = (re.sub(r"/\d+", "/1", parts.path), query.get("mode"), "more" in query, "q" in query)
            if url.startswith(visitor.home) and kind not in self.seen:
                self.seen.add(kind)
                if self.open(visitor, url):
                    waiting += self.page.evaluate("[...document.links].map((link) => link.href)")

    def still(self, html):
        """A page that answers a form or moves on by itself: its scripts are held back, and its fallback shown."""
        url = f"{self.world.tool_url}/still"
        self.page.route(url, lambda route: route.fulfill(content_type="text/html; charset=utf-8", body=html))
        self.page.route("**/*.js", lambda route: route.abort())
        self.page.goto(url)
        self.page.evaluate("document.querySelectorAll('main > [hidden]').forEach((box) => { box.hidden = false })")
        self._check(url)
        self.page.unroute_all()

    def routes(self):
        rules = self.world.app.url_map.iter_rules()
        return [rule for rule in rules if "GET" in rule.methods and rule.endpoint not in NO_PAGE]


def page_templates(app):
    """Those that extend a layout and are not one."""
    folder = Path(app.root_path) / app.template_folder
    layouts = {
        path.relative_to(folder).as_posix(): found[1]
        for path in folder.rglob("*.html")
        if (found := re.search(r'{% extends "(.*?)"', path.read_text()))
    }
    return set(layouts) - set(layouts.values())


def answers_in_the_tool(tour, world):
    link, teacher = world.activity([CAPITAL], closes="2099-01-01T12:00")
    world.answer(link, "Canberra", "canberra", "Sydney", "Sydney", "Melbourne")
    give(world, "Canberra", "Correct")
    give(world, "Sydney", "Largest city", Scope.CLUSTER, points="0.5", feedback="Not the capital.")
    release(world, teacher)
    world.launch("s3", link).post("second-look/1", reason="It once was, nearly.")
    teacher.upload("student,answer\ns6,Perth\nnobody,Darwin")
    world.work()
    give(world, "Melbourne", "Incorrect")

    tour.walk(teacher)
    for student in ("s1", "s3", "s5"):
        assert tour.open(world.launch(student, link))
    for path in ("settings/1", "questions/1?q=sydney", "/"):
        assert tour.open(teacher, path)
    return teacher


def ways_in(tour, world, teacher):
    adding = world.launch("t1")
    assert tour.open(adding)
    assert tour.open(adding, "upload")

    given = world.lms.registration
    login = {"iss": given.issuer, "client_id": given.client_id, "login_hint": "hint"}
    tour.still(requests.get(f"{world.tool_url}/lti/login", login).text)
    tour.still(requests.get(teacher.home).text)
    tour.still(adding.write_activity([CAPITAL]).reply.text)
    tour.still(teacher.get("questions/9").reply.text)


def an_audit(tour, world, teacher):
    fill(world, [f"{city} {number}" for city in ("Canberra", "Sydney") for number in range(16)], first=10)
    world.work()
    with pytest.MonkeyPatch.context() as patch:
        dictate(world, patch, lambda *_: 0)
        assert tour.open(teacher, "questions/1?mode=audit")
        teacher.post("questions/1/audit", effort="3")
        assert tour.open(teacher, "questions/1?mode=audit")
        page, _ = audit(teacher, lambda _: "Correct")
    assert page.all("#bound")
    assert tour.open(teacher, "questions/1?mode=audit")


def pulled_answers(tour, canvas):
    assignment = canvas.allow_pulls().assignment("Canberra", "Sydney")
    picker = canvas.launch("t1", canvas.course.find_link("course_navigation"))
    assert tour.open(picker)
    tour.still(canvas.consent(picker, "t1").reply.text)
    canvas.work()
    assert tour.open(picker)
    assert tour.open(canvas.launch("s1", canvas.course.add_link("groupgrade", {PICKER: "1"}, None)))
    teacher = canvas.pull(assignment)
    teacher.grade({"Canberra": "Correct"})
    for path in ("", "release", "edit"):
        assert tour.open(teacher, path)
    release(canvas, teacher)
    student = canvas.launch("s1", canvas.picker_link())
    assert tour.open(student)
    snap(tour.page, "tour-results")
    assert tour.open(follow(student.post("results", activity=student.get().one("[name=activity]")["value"])))
    snap(tour.page, "tour-result")
    with canvas.tool.session.begin() as db:
        invitation = invitations.invite(db, canvas.tool.settings, [canvas.server.url])
        db.execute(update(Visit).values(beside=canvas.key_of(assignment)))
    assert tour.open(picker)
    assert tour.open(picker, invitation)
    canvas.course.enrol(id="d1", name="Designer", role="designer")
    assert tour.open(canvas.launch("d1", canvas.activity()[0]))


def uploads_and_their_undoing(tour, world):
    _, teacher = world.activity()
    taken = preview(world, teacher, attached("picture-only.zip"), worksheet("", "", "", first_number=101))
    take(teacher, taken)
    foreign = preview(world, teacher, worksheet("Lima", "Quito"))
    with world.tool.session() as db:
        picture = db.scalar(select(Answer.id).filter_by(attached="picture"))
    for path in (taken.url, foreign.url, undo_page(teacher).url, f"attachments/{picture}"):
        assert tour.open(teacher, path)
        snap(tour.page, f"tour-{urlsplit(path).path.replace('/', '-')[-12:]}")


def test_axe_finds_nothing_on_any_page(canvas, tabs):
    tour = Tour(canvas, tabs.new_page())
    teacher = answers_in_the_tool(tour, canvas)
    an_audit(tour, canvas, teacher)
    ways_in(tour, canvas, teacher)
    uploads_and_their_undoing(tour, canvas)
    pulled_answers(tour, canvas)
    assert tour.found == {}
    assert {rule.endpoint for rule in tour.routes()} - tour.endpoints == set()
    assert page_templates(canvas.app) - tour.templates == set()


def test_axe_notices_a_fault(tabs):
    page = tabs.new_page()
    page.set_content("<input>")
    assert any(line.startswith("label at") for line in violations(page))
