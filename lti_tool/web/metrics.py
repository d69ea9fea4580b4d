"""Timing and logging requests, and the figures that Prometheus scrapes."""

import logging
import os
import time
from collections.abc import Iterator

from flask import Flask, Response, g, request
from prometheus_client import CollectorRegistry, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from lti_tool.db.base import now
from lti_tool.db.releases import Delivery
from lti_tool.db.tasks import Task, TaskState
from lti_tool.jobs.health import health
from lti_tool.runtime.tool import Tool

log = logging.getLogger(__name__)

_REQUESTS = Histogram(
    "groupgrade_request_seconds",
    "Time to answer a request.",
    ["route", "status"],
    buckets=(0.025, 0.1, 0.3, 1, 5),
    registry=None,
)


def time_requests(app: Flask) -> None:
    @app.before_request
    def start() -> None:
        g.started = time.perf_counter()

    @app.after_request
    def record(response: Response) -> Response:
        seconds, route, status = time.perf_counter() - g.started, request.endpoint or "none", response.status_code
        _REQUESTS.labels(route, status).observe(seconds)
        fields = {"route": route, "status": status, "seconds": round(seconds, 4)}
        log.info("%s %s", route, status, extra={"fields": fields})
        return response


class _State(Collector):
    """Read from the database at each scrape, so every web server reports the same."""

    def __init__(self, tool: Tool) -> None:
        self._tool = tool

    def collect(self) -> Iterator[Metric]:
        up, parts = GaugeMetricFamily("groupgrade_up", "Whether a part is up.", labels=["part"]), health(self._tool)
        for part, works in parts.items():
            up.add_metric([part], works)
        yield up
        if not parts["database"]:
            return
        with self._tool.session() as db:
            for name, columns in (("tasks", (Task.kind, Task.state)), ("deliveries", (Delivery.state,))):
                gauge = GaugeMetricFamily(f"groupgrade_{name}", f"Number of {name}.", labels=[c.key for c in columns])
                for *labels, count in db.execute(select(*columns, func.count()).group_by(*columns)):
                    gauge.add_metric(labels, count)
                yield gauge
            oldest = db.scalar(select(func.min(Task.due_at)).filter_by(state=TaskState.QUEUED)) or now()
        waited = max(0, (now() - oldest).total_seconds())
        yield GaugeMetricFamily("groupgrade_queue_wait_seconds", "How long the oldest due task has waited.", waited)


def exposition(tool: Tool) -> bytes:
    registry = CollectorRegistry()
    # `serve` sets this, so that all its web processes are counted.
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_REQUESTS)
    registry.register(_State(tool))
    return generate_latest(registry)
