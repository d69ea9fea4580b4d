"""One log format for every process."""

import logging
import traceback


def configure_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")


def log_unexpected(error: BaseException) -> None:
    """An exception's own text may quote an answer, so only its type and place are logged."""
    logging.getLogger("groupgrade").error(
        "%s at:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    )
