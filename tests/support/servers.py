"""Private servers on this machine."""

import glob
import logging
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from uuid import uuid4

import psycopg
from werkzeug.serving import make_server

logging.getLogger("werkzeug").setLevel(logging.ERROR)


def wait_for(condition, seconds=60):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "gave up waiting"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class HttpServer:
    """Has its port before it has its application, because two applications may need each other's address."""

    def __init__(self, host="127.0.0.1"):
        self.app = None
        self._server = make_server("127.0.0.1", 0, lambda *call: self.app(*call), threaded=True)
        self.url = f"http://{host}:{self._server.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


@contextmanager
def redis_server():
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        path = f"{folder}/redis.sock"
        command = [program, "--port", "0", "--unixsocket", path, "--save", "", "--dir", folder]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            try:
                wait_for(lambda: os.path.exists(path))
                yield f"unix://{path}"
            finally:
                process.terminate()


class Databases:
    """Hands out empty databases. A new SQLite one is the tool's default, so its address is None."""

    def __init__(self, kind):
        self._postgres = {"sqlite": False, "postgresql": True}[kind]

    def __enter__(self):
        if self._postgres:
            self._folder = tempfile.mkdtemp(dir="/tmp")
            # PostgreSQL refuses to run as root.
            self._user = "postgres" if os.geteuid() == 0 else None
            if self._user:
                shutil.chown(self._folder, self._user)
            self._run("initdb", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C", "--no-sync")
            self.control("start")
        return self

    def __exit__(self, *_):
        if self._postgres:
            self.control("stop")
            shutil.rmtree(self._folder)

    def control(self, action):
        options = f"-c listen_addresses='' -c fsync=off -k {self._folder}"
        self._run("pg_ctl", action, "--mode=fast", "--options", options, "--log", f"{self._folder}/log")

    def new(self):
        if not self._postgres:
            return None
        name = f"test_{uuid4().hex}"
        with psycopg.connect(host=self._folder, user="test", dbname="postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"postgresql://test@/{name}?host={self._folder}"

    def _run(self, program, *arguments):
        # Debian and Homebrew keep the server's programs off the path.
        homes = ("/usr/lib/postgresql/*", "/opt/homebrew/opt/postgresql*", "/usr/local/opt/postgresql*")
        path = shutil.which(program) or max(found for home in homes for found in glob.glob(f"{home}/bin/{program}"))
        command = [path, "--pgdata", f"{self._folder}/data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)
