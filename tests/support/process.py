"""`groupgrade` itself, as a real process."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import requests

from tests.support.servers import free_port, wait_for

GROUPGRADE = str(Path(sys.executable).with_name("groupgrade"))


class Running:
    def __init__(self, command, data_dir, port=None, **settings):
        self.port = port or free_port()
        self.url, self.data_dir = f"http://localhost:{self.port}", data_dir
        self.environment = os.environ | {
            f"GROUPGRADE_{k.upper()}": str(v) for k, v in settings.items() if v is not None
        }
        self._log = data_dir.with_name(f"{data_dir.name}.log")
        with self._log.open("w") as log:
            arguments = [GROUPGRADE, command, "--data-dir", data_dir]
            if command != "worker":
                arguments += ["--port", str(self.port)]
            self.process = subprocess.Popen(
                arguments, env=self.environment, stdout=log, stderr=log, cwd=data_dir.parent
            )

    def __enter__(self):
        try:
            wait_for(lambda: "Ctrl-C" in self.log or self.process.poll() is not None, 600)
            assert self.process.poll() is None, self.log
            wait_for(self.healthy)
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(30)

    @property
    def log(self):
        return self._log.read_text()

    def healthy(self):
        return requests.get(f"{self.url}/healthz", timeout=60).ok

    def children(self, word=""):
        """The child processes with that word in their command line."""
        found = []
        for child in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if child.status() != psutil.STATUS_ZOMBIE and word in " ".join(child.cmdline()):
                    found.append(child)
        return found

    def run(self, *arguments):
        command = [GROUPGRADE, *arguments, "--data-dir", self.data_dir]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False)

    def register(self, lms):
        given = lms.registration
        options = {
            "--issuer": given.issuer,
            "--client-id": given.client_id,
            "--site": given.auth_url,
            "--auth-url": given.auth_url,
            "--token-url": given.token_url,
            "--jwks-url": given.jwks_url,
        }
        added = self.run("platform", "add", *(word for pair in options.items() for word in pair))
        assert added.returncode == 0, added.stderr
