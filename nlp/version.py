"""One name for everything that decides the engine's suggestions. It needs neither NumPy nor a model."""

import hashlib
from functools import cache
from importlib import metadata
from pathlib import Path

from nlp.models import ALL_MODELS
from nlp.types import Tagger

_PACKAGE = Path(__file__).parent
# These libraries bring their own knowledge of words, so a new release can change a suggestion.
_LIBRARIES: dict[Tagger, tuple[str, ...]] = {"simple": ("simplemma",), "stanza": ("simplemma", "stanza")}
# A fastText file has gigabytes. Training changes all of it, so evenly spaced samples tell two files apart.
_SAMPLES = 16
_SAMPLE_BYTES = 4096


def model_version(vectors: Path | None = None, tagger: Tagger = "simple") -> str:
    """Return the `model_version` of an engine with these choices. It is the same on every machine."""
    parts = [_source_digest()]
    parts += [model.name for model in ALL_MODELS]
    parts += [_release_of(library) for library in _LIBRARIES[tagger]]
    if vectors:
        files = sorted(vectors.glob("cc.*.300.bin")) if vectors.is_dir() else [vectors]
        parts += [f"{file.name} {_sampled_digest(file)}" for file in files]
    digest = hashlib.sha256("\n".join(parts).encode()).hexdigest()
    encoder = "fasttext" if vectors else "encoder"
    return f"{encoder}-{tagger}-{digest[:16]}"


@cache
def _source_digest() -> str:
    """Cover the rules, constants, formats and weights. Kept, since a running process keeps the code it started with."""
    digest = hashlib.sha256()
    for path in sorted([*_PACKAGE.rglob("*.py"), *_PACKAGE.rglob("*.json")]):
        digest.update(path.read_text(encoding="utf-8").encode())
    for path in sorted(_PACKAGE.rglob("*.npz")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


@cache
def _release_of(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:  # Using the engine reports that.
        return "missing"


def _sampled_digest(path: Path) -> str:
    try:
        size = path.stat().st_size
        digest = hashlib.sha256(str(size).encode())
        with path.open("rb") as file:
            for sample in range(_SAMPLES):
                file.seek(size * sample // _SAMPLES)
                digest.update(file.read(_SAMPLE_BYTES))
    except OSError:  # Using the engine reports that.
        return "missing"
    return digest.hexdigest()
