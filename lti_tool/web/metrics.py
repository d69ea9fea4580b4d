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

from lti_tool.jobs import backlog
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
        seconds = time.perf_counter() - g.started
        route = request.endpoint or "none"
        status = response.status_code
        _REQUESTS.labels(route, status).observe(seconds)
        fields = {"route": route, "status": status, "seconds": round(seconds, 4)}
        log.info("%s %s", route, status, extra={"fields": fields})
        return response


class _State(Collector):
    """Read from the database at each scrape, so every web server reports the same."""

    def __init__(self, tool: Tool) -> None:
        self._tool = tool

    def collect(self) -> Iterator[Metric]:
        parts = health(self._tool)
        up = GaugeMetricFamily("groupgrade_up", "Whether a part is up.", labels=["part"])
        for part, works in parts.items():
            up.add_metric([part], works)
        yield up
        if parts["database"]:
            yield from self._backlog()

    def _backlog(self) -> list[Metric]:
        tasks = GaugeMetricFamily("groupgrade_tasks", "Number of tasks.", labels=["kind", "state"])
        deliveries = GaugeMetricFamily("groupgrade_deliveries", "Number of deliveries.", labels=["state"])
        with self._tool.session() as db:
            for (kind, state), count in backlog.task_counts(db).items():
                tasks.add_metric([kind, state], count)
            for state, count in backlog.delivery_counts(db).items():
                deliveries.add_metric([state], count)
            seconds = backlog.longest_wait(db)
        wait = GaugeMetricFamily("groupgrade_queue_wait_seconds", "How long the oldest due task has waited.", seconds)
        return [tasks, deliveries, wait]


def exposition(tool: Tool) -> bytes:
    registry = CollectorRegistry()
    # `serve` sets this, so that all its web processes are counted.
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_REQUESTS)
    registry.register(_State(tool))
    return generate_latest(registry)
