"""`groupgrade demo`."""

import logging
import socket
import threading
from pathlib import Path

import click
from werkzeug.serving import make_server

from lti_tool.cli import BadInput
from lti_tool.cli.demo_courses import load_courses
from lti_tool.cli.serve import run
from lti_tool.cli.startup import data_dir_option, open_tool, read_settings
from lti_tool.sandbox import PracticeLms
from lti_tool.sandbox.lms import FLAVOURS

LOOPBACK = "127.0.0.1"


@click.command()
@click.option("--port", type=click.IntRange(1, 65534), default=8000, show_default=True, help="The tool's port.")
@click.option(
    "--lms",
    "flavour",
    type=click.Choice(tuple(FLAVOURS)),
    default="moodle",
    show_default=True,
    help="Which LMS the practice one imitates.",
)
@data_dir_option
def demo(port: int, flavour: str, data_dir: Path | None) -> None:
    """Try the tool in a practice LMS, with an English and an Italian course."""
    given = read_settings(port=port, data_dir=data_dir)
    suffix = "demo" if flavour == "moodle" else f"demo-{flavour}"
    folder = given.data_dir if data_dir else given.data_dir.with_name(f"{given.data_dir.name}-{suffix}")
    state_file = folder / "practice-lms.json"
    # Anyone can be a teacher in the practice LMS, so it never gets near real data.
    if (folder / "groupgrade.db").exists() and not state_file.exists():
        raise BadInput(f"{folder} holds real data. Give the demo a folder of its own.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    listener = _beside(port)
    # Two host names make the frame cross-site, as it is in a real LMS.
    lms_url = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
    tool_url = f"http://localhost:{port}"
    lms = PracticeLms(base_url=lms_url, tool_url=tool_url, flavour=flavour, state_file=state_file)
    lms.save()
    own = {"host": LOOPBACK, "base_url": tool_url, "lms_url": lms_url, "data_dir": folder, "workers": 1}
    not_inherited = {"database_url": None, "redis_url": None, "secret": None}
    tool = open_tool(given.model_copy(update=own | not_inherited))
    load_courses(tool, lms)

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server(LOOPBACK, 0, lms.app, threaded=True, fd=listener.fileno())
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        run(tool, f"Open {lms_url} and enter a course as the teacher.")
    finally:
        lms.save()


def _beside(port: int) -> socket.socket:
    """The next port if it is free, or else any."""
    try:
        return socket.create_server((LOOPBACK, port + 1))
    except OSError:
        return socket.create_server((LOOPBACK, 0))
