"""A real `groupgrade serve` on PostgreSQL, a Canvas with 700 students, and the ways of breaking them."""

import threading
from contextlib import suppress

import psutil
import requests
from redis import Redis
from sqlalchemy import text
from werkzeug import Response

from lti_tool.db.database import connect
from lti_tool.settings import Settings
from tests.support.servers import wait_for
from tests.support.world import Campus

STUDENTS = 700
#: Seconds in which everything must have mended itself.
RECOVERY = 120


class Stage(Campus):
    def __init__(self, tool, postgresql, database_url):
        super().__init__("canvas", tool.url)
        self.tool, self._postgresql, self._database = tool, postgresql, connect(database_url)
        self.course = self.add_course("large", students=STUDENTS)
        self.lms.hang = 3.5
        self.server.app, self._planned, self._lock = self._serve, [], threading.Lock()
        tool.register(self.lms)

    def process_faults(self, queue):
        return {
            "kill the worker": lambda: self._kill(f"-m workers {queue}"),
            "kill the web server": lambda: self._kill("lti_tool.web.server"),
            "restart Redis": lambda: self._kill("redis"),
            "wipe Redis": lambda: Redis.from_url(Settings(data_dir=self.tool.data_dir).queue_url).flushall(),
            "restart PostgreSQL": lambda: self._postgresql.control("restart"),
        }

    def lms_faults(self, service):
        kinds = ("timeout", "throttle", "throttle-403", "500", "drop-reply")
        faults = {kind: lambda kind=kind: self.lms.fail(kind, on=service) for kind in kinds}
        return faults | {"expire the token": self.lms.expire_tokens}

    def plan(self, marker, steps):
        """`steps` are (n, fault). Each strikes at the n-th further request whose address has the marker in it,
        when the LMS has done what was asked and the worker does not know yet."""
        self._planned = [[marker, count, fault] for count, fault in steps]

    @property
    def all_struck(self):
        return not self._planned

    def query(self, sql, **values):
        with self._database.connect() as connection:
            return connection.execute(text(sql), values).all()

    def wait_until_healthy(self):
        def healthy():
            with suppress(requests.ConnectionError):
                return self.tool.healthy()

        wait_for(healthy, RECOVERY)

    def close(self):
        super().close()
        self._database.dispose()

    def _serve(self, environ, start_response):
        fault = None
        with self._lock:
            if self._planned and self._planned[0][0] in environ["PATH_INFO"]:
                self._planned[0][1] -= 1
                fault = self._planned.pop(0)[2] if self._planned[0][1] <= 0 else None
        reply = Response.from_app(self.lms.app, environ)
        if fault:
            fault()
        return reply(environ, start_response)

    def _kill(self, word):
        for child in wait_for(lambda: self.tool.children(word)):
            with suppress(psutil.NoSuchProcess):
                child.kill()
