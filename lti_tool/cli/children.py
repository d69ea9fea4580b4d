"""The processes that make up a running tool."""

import os
import shutil
import socket
import sys

import click

from lti_tool.cli.supervisor import Child
from lti_tool.jobs.kinds import LMS, MODELS
from lti_tool.settings import Settings

#: -P keeps the current folder, which may hold a `workers` or `nlp` of its own, out of the import path.
_PYTHON = (sys.executable, "-P", "-m")
#: Connections that may wait for the web server, as when a whole class hands in at once.
_BACKLOG = 2048


def listen(host: str, port: int) -> socket.socket:
    """The supervisor holds the port, so requests wait, rather than fail, while the web server restarts."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}:{port}: {error.strerror}") from None


def web_servers(listener: socket.socket, count: int) -> list[Child]:
    command = [*_PYTHON, "lti_tool.web.server", str(listener.fileno())]
    return [Child("web server", command, pass_fds=[listener.fileno()])] * count


def workers(models: int, lms: int) -> list[Child]:
    queues = [MODELS] * models + [LMS] * lms
    return [Child(f"{queue} worker", [*_PYTHON, "workers", queue]) for queue in queues]


def private_redis(settings: Settings) -> Child:
    """On a socket that only this user can reach. It saves nothing: lost work is found in the database."""
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if program is None:
        raise click.ClickException("Install redis-server or valkey-server, or set GROUPGRADE_REDIS_URL.")
    folder = settings.private_socket.parent
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder != settings.data_dir and folder.lstat().st_uid != os.getuid():
        raise click.ClickException(f"{folder} belongs to another user.")
    socket_only = ["--port", "0", "--unixsocket", str(settings.private_socket), "--unixsocketperm", "600"]
    no_files = ["--dir", str(folder), "--save", "", "--logfile", os.devnull]
    return Child("queue", [program, *socket_only, *no_files], stop_last=True)
