"""The engine, as the settings describe it."""

from pathlib import Path
from typing import TYPE_CHECKING

from lti_tool.settings import Settings
from nlp.version import model_version

if TYPE_CHECKING:
    from nlp.engine import Engine


def engine_for(settings: Settings, cache_dir: Path | None = None) -> "Engine":
    from nlp.engine import Engine  # Slow to import, and most commands and processes never need it.

    return Engine(settings.models_dir, cache_dir, settings.model_threads, settings.vectors, settings.tagger)


def version_for(settings: Settings) -> str:
    """The `model_version` that `engine_for(settings)` has, without importing the engine."""
    return model_version(settings.vectors, settings.tagger)
