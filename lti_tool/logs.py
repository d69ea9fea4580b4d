"""One log format for every process. No line holds a student's text, a name, a token or a visit's address."""

import json
import logging
import logging.config
import traceback
from datetime import UTC, datetime
from typing import Any

from lti_tool.settings import Settings


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info and record.exc_info[1]:
            line["error"] = _place(record.exc_info[1])
        return json.dumps(line | getattr(record, "fields", {}))


def log_config(settings: Settings) -> dict[str, Any]:
    formats = {"json": {"()": JsonFormatter}, "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"line": formats[settings.log_format]},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
        "root": {"level": "WARNING", "handlers": ["stderr"]},
        "loggers": {
            "lti_tool": {"level": settings.log_level.upper()},
            # It warns of every request that has to wait for a thread.
            "waitress.queue": {"level": "ERROR"},
        },
    }


def configure_logging(settings: Settings) -> None:
    logging.config.dictConfig(log_config(settings))


def log_unexpected(error: BaseException) -> None:
    logging.getLogger(__name__).error("%s", _place(error))


def _place(error: BaseException) -> str:
    """An exception's own text may quote an answer, so only its type and place are logged."""
    return f"{type(error).__name__} at:\n{''.join(traceback.format_tb(error.__traceback__))}"
