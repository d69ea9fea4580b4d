"""`groupgrade serve`."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from lti_tool.cli import children
from lti_tool.cli.startup import data_dir_option, fetch_models, open_tool, read_settings
from lti_tool.cli.supervisor import supervise
from lti_tool.jobs.health import health
from lti_tool.logs import configure_logging
from lti_tool.runtime.tool import Tool


@click.command()
@click.option("--host", help="Address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=int, help="Port to listen on.  [default: 8000]")
@data_dir_option
@click.option("--workers", type=int, help="Model workers. With 0, run `groupgrade worker` elsewhere.  [default: 1]")
def serve(host: str | None, port: int | None, data_dir: Path | None, workers: int | None) -> None:
    """Run the web server, the queue and the workers until Ctrl-C."""
    tool = open_tool(read_settings(host=host, port=port, data_dir=data_dir, workers=workers))
    run(tool, f"groupgrade is running at {tool.settings.base_url}")


def run(tool: Tool, announcement: str) -> None:
    settings = tool.settings

    def announce() -> bool:
        up = health(tool)
        workers_up = up["workers"] or not settings.workers
        ready = up["database"] and up["queue"] and workers_up
        if ready:
            click.echo(f"{announcement}\nCtrl-C stops it.")
        return ready

    with children.listen(settings.host, settings.port) as listener, _alone(settings.data_dir):
        if settings.workers:
            fetch_models(settings)
        processes = [] if settings.redis_url else [children.private_redis(settings)]
        processes += children.web_servers(listener, settings.web_processes)
        processes += children.workers(models=settings.workers, lms=min(1, settings.workers))
        configure_logging(settings)
        with TemporaryDirectory(prefix="groupgrade-metrics-") as metrics:
            supervise(processes, settings.environment() | {"PROMETHEUS_MULTIPROC_DIR": metrics}, announce)


@contextmanager
def _alone(data_dir: Path) -> Iterator[None]:
    """A second private queue would take over the first one's socket."""
    with (data_dir / "serve.lock").open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise click.ClickException(f"groupgrade is already running on {data_dir}.") from None
        yield
