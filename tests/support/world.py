"""The tool and a practice LMS, each on its own loopback port, with one course."""

import subprocess
from functools import cache
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl, urljoin, urlsplit

import requests
from jinja2 import BytecodeCache
from rq import SimpleWorker
from sqlalchemy import select, update

from lti_tool.db.base import now
from lti_tool.db.database import connect
from lti_tool.db.migrations import upgrade
from lti_tool.db.tasks import Task, TaskState
from lti_tool.jobs import kinds, tasks
from lti_tool.lms.claims import PICKER, VARIABLES
from lti_tool.lms.registration import Registration
from lti_tool.platforms import credentials, registry
from lti_tool.runtime.tool import Tool
from lti_tool.sandbox import PracticeLms
from lti_tool.sandbox.canvas.oauth import API_CLIENT_ID
from lti_tool.sandbox.coursework import Question
from lti_tool.settings import Settings
from lti_tool.web.app import create_app
from tests.support.process import GROUPGRADE
from tests.support.servers import HttpServer, wait_for
from tests.support.visitor import Page, Visitor

CAPITAL = ("What is the capital of Australia?", "Canberra", "2")


def registration_of(lms):
    given = lms.registration
    urls = (given.auth_url, given.token_url, given.jwks_url)
    return Registration(given.issuer, given.client_id, *urls, (given.auth_url,), (given.deployment_id,))


def follow(page):
    """Go on from a page that hands this browser a visit of its own."""
    login = page.one("#login")
    return Visitor(urljoin(page.url, login["data-next"]), login["data-token"])


class Campus:
    """A practice LMS that launches the tool at `tool_url`."""

    def __init__(self, flavour, tool_url):
        self.flavour, self.tool_url, self.server = flavour, tool_url, HttpServer()
        self.lms = PracticeLms(base_url=self.server.url, tool_url=tool_url, flavour=flavour)
        self.server.app = self.lms.app
        self.course = self.add_course("c1")

    def add_course(self, course_id, language="en", students=6):
        course = self.lms.add_course(id=course_id, title=f"Course {course_id}", language=language)
        course.enrol(id="t1", name="Teacher 1", email="t1@example.com", role="teacher")
        for number in range(1, students + 1):
            course.enrol(id=f"s{number}", name=f"Student {number}", email=f"s{number}@example.com", role="student")
        return course

    def login(self, **more):
        """The state, nonce and token of a fresh login."""
        given = self.lms.registration
        form = {"iss": given.issuer, "client_id": given.client_id, "login_hint": "hint"} | more
        login = Page(requests.post(f"{self.tool_url}/lti/login", form, timeout=60)).one("#login")
        query = dict(parse_qsl(urlsplit(login["data-next"]).query))
        return query["state"], query["nonce"], login["data-token"]

    def claims(self, nonce, user="t1", link=None, course=None):
        course = course or self.course
        return self.lms.launch_claims(course, course.people[user], link, nonce)

    def post_launch(self, state, id_token):
        form = {"state": state, "id_token": id_token}
        return Page(requests.post(f"{self.tool_url}/lti/launch", form, allow_redirects=False, timeout=60))

    def launch(self, user, link=None, course=None, change=None):
        """Without a link, a deep-linking launch. `change` edits the claims before they are signed."""
        state, nonce, token = self.login()
        claims = self.claims(nonce, user, link, course)
        if change:
            change(claims)
        page = self.post_launch(state, self.lms.sign(claims))
        assert page.status == 303, page.text
        return Visitor(urljoin(self.tool_url, page.reply.headers["Location"]), token)

    def activity(self, questions=(CAPITAL,), course=None, **changes):
        """Add an activity by deep linking. Returns its link and the teacher inside it."""
        course = course or self.course
        link = self.launch("t1", course=course).add_activity(course, questions, **changes)
        return link, self.launch("t1", link, course)

    def answer(self, link, *texts):
        """The n-th text, or tuple of texts, is handed in by student n."""
        for number, text in enumerate(texts, 1):
            page = self.launch(f"s{number}", link).answer(*([text] if isinstance(text, str) else text))
            assert page.status == 200, page.text

    def assignment(self, *texts, course=None, points=2, **settings):
        """One of the LMS's own text assignments. Student n hands in the n-th text, and is enrolled if need be."""
        course = course or self.course
        made = course.add_coursework("assignment", "Essay", [Question(1, CAPITAL[0], points)], points, **settings)
        for number, text in enumerate(texts, 1):
            if f"s{number}" not in course.people:
                course.enrol(id=f"s{number}", name=f"Student {number}", email=f"s{number}@example.com")
            course.hand_in(made, f"s{number}", {1: f"<p>{escape(text)}</p>"})
        return made

    def picker(self, user="t1", course=None):
        """Someone in the picker, connected to Canvas, and with the list in view. Needs `allow_pulls`."""
        visitor = self.launch(user, self.picker_link(course), course)
        if visitor.get().all("form[action$='/consent']"):
            assert "Connected" in self.consent(visitor, user).text
        self.wait(visitor)
        return visitor

    def picker_link(self, course=None):
        course = course or self.course
        if self.flavour == "canvas":
            return course.find_link("course_navigation")
        return course.add_link("groupgrade", {PICKER: "1"}, None)

    def consent(self, visitor, user):
        return Page(requests.post(visitor.post("consent").url, {"as": user}, timeout=60))

    def start_pull(self, coursework, user="t1", course=None):
        """Choose it in the picker. Returns the teacher inside its activity, without waiting for the pull."""
        return follow(self.picker(user, course).post("sources", key=self.key_of(coursework)))

    def pull(self, coursework, user="t1", course=None):
        teacher = self.start_pull(coursework, user, course)
        self.wait(teacher)
        return teacher

    def key_of(self, coursework):
        return str(coursework.id) if self.flavour == "canvas" else f"{coursework.kind}-{coursework.id}"

    def wait(self, visitor):
        wait_for(lambda: not visitor.get().all("[data-busy]"), 600)

    def allow_pulls(self, running, platform_id):
        """For a tool that runs as a process of its own."""
        self.lms.tool_custom = VARIABLES
        key = ["--api-key-id", API_CLIENT_ID] if self.flavour == "canvas" else []
        command = [GROUPGRADE, "platform", "secret", str(platform_id), *key, "--data-dir", running.data_dir]
        subprocess.run(command, env=running.environment, input=self.lms.api_secret.encode(), check=True)

    def close(self):
        self.server.close()


class _TemplateCache(BytecodeCache):
    """Compiling the templates anew for each world would be much of the tests' time."""

    def __init__(self):
        self._compiled = {}

    def load_bytecode(self, bucket):
        if bucket.key in self._compiled:
            bucket.bytecode_from_string(self._compiled[bucket.key])

    def dump_bytecode(self, bucket):
        self._compiled[bucket.key] = bucket.bytecode_to_string()


_COMPILED_TEMPLATES = _TemplateCache()


@cache
def _migrated_sqlite():
    """The bytes of an empty database with today's tables."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "empty.db"
        engine = connect(f"sqlite:///{path}")
        upgrade(engine)
        engine.dispose()
        return path.read_bytes()


class World(Campus):
    """With the tool in this process, and a worker that runs when the test says so."""

    def __init__(self, flavour, **settings):
        self.tool_server = HttpServer("localhost")
        super().__init__(flavour, self.tool_server.url)
        self.tool = Tool(Settings(base_url=self.tool_url, **settings))
        if not self.tool.settings.database_url:
            self.tool.settings.sqlite_file.write_bytes(_migrated_sqlite())
        self.tool.prepare()
        self.tool.redis.flushall()
        self.app = self.tool_server.app = create_app(self.tool)
        self.app.jinja_env.bytecode_cache = _COMPILED_TEMPLATES
        self.platform_id = self.register(self.lms)

    def register(self, lms):
        with self.tool.session.begin() as db:
            return registry.add(db, registration_of(lms)).id

    def allow_pulls(self):
        self.lms.tool_custom = VARIABLES
        with self.tool.session.begin() as db:
            key = API_CLIENT_ID if self.flavour == "canvas" else None
            credentials.set_secret(self.tool, registry.numbered(db, self.platform_id), self.lms.api_secret, key)
        return self

    def wait(self, visitor):
        self.work()

    def work_once(self):
        """Run what is queued on a real RQ worker, without waiting out delays. Tells whether anything was."""
        with self.tool.session() as db:
            queued = db.scalar(select(Task.id).filter_by(state=TaskState.QUEUED).limit(1))
            db.execute(update(Task).filter_by(state=TaskState.QUEUED).values(due_at=now()))
            db.commit()
            tasks.dispatch(self.tool, db)
        queues = [tasks.queue(name, self.tool.redis) for name in (kinds.LMS, kinds.MODELS, kinds.CHUNKS)]
        worker = _Worker(queues, connection=self.tool.redis, serializer="json")
        worker.work(burst=True, logging_level="ERROR")
        return queued is not None

    def work(self):
        for _ in range(100):
            if not self.work_once():
                return
        raise AssertionError("the work never ends")

    def close(self):
        super().close()
        self.tool_server.close()
        self.tool.database.dispose()


class _Worker(SimpleWorker):
    """Leaves the test process's signals alone, and has no command channel to wait for when it stops."""

    def _install_signal_handlers(self):
        pass

    def subscribe(self):
        pass
