"""Model outputs for texts: from the cache where it has them, else from models that load on first use."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import accumulate, groupby
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from nlp.arrays import Array
from nlp.models import ENCODER, SAME_VOCABULARY, Model, model_folder
from nlp.reading.languages.rules import Rules
from nlp.running.cache import OutputCache, cache_key
from nlp.running.tagging import StanzaTagger
from nlp.running.word_vectors import WordVectors
from nlp.types import Language, OutputStore, Tagger

if TYPE_CHECKING:
    from nlp.running.networks import Encoder, Entailment

# Outputs are stored and progress is reported after about this many characters, so an interrupted job loses little.
CHUNK = 6000

Item = TypeVar("Item", str, tuple[str, str])
Report = Callable[[float], None]
"""Told which share of a piece of work is done."""


def part_of(report: Report, start: float, end: float) -> Report:
    """Return the report of one step, which takes the whole work from the share `start` to the share `end`."""
    return lambda share: report(start + (end - start) * share)


class _Networks:
    def __init__(self, models_dir: Path | None, threads: int | None) -> None:
        self._models_dir = models_dir
        self._threads = threads
        self._encoder: Encoder | None = None
        self._judges: dict[Model, Entailment] = {}
        self._loading = Lock()

    def encoder(self) -> "Encoder":
        from nlp.running.networks import Encoder  # A run that the cache can answer never loads onnxruntime.

        with self._loading:
            if self._encoder is None:
                self._encoder = Encoder(model_folder(ENCODER, self._models_dir), self._threads)
            return self._encoder

    def judge(self, model: Model) -> "Entailment":
        from nlp.running.networks import Entailment

        with self._loading:
            if model not in self._judges:
                vocabulary = model_folder(SAME_VOCABULARY.get(model, model), self._models_dir)
                self._judges[model] = Entailment(model_folder(model, self._models_dir), self._threads, vocabulary)
            return self._judges[model]


class Inference:
    def __init__(
        self,
        models_dir: Path | None,
        cache_dir: Path | None,
        threads: int | None,
        vectors: Path | None = None,
        tagger: Tagger = "simple",
    ) -> None:
        self._networks = _Networks(models_dir, threads)
        self._vectors = WordVectors(vectors) if vectors else None
        self._tagger = StanzaTagger(models_dir) if tagger == "stanza" else None
        # Unlike the other outputs, lemmas can be read, so they never go into the disk cache.
        self._lemma_store: OutputStore = OutputCache(None)
        self._store: OutputStore = OutputCache(cache_dir)

    def using(self, store: OutputStore | None) -> "Inference":
        """Return the same models with their outputs in `store`, if one is given, and not in the disk cache."""
        other = copy(self)
        if store is not None:
            other._store = store
            other._lemma_store = store
        return other

    def terms(self, texts: Sequence[str], rules: Rules) -> list[dict[str, str | None]]:
        """Return, for each text, a mapping that holds the term of each of its words."""
        if self._tagger:
            return self._tagger.terms(texts, rules, self._lemma_store)
        words = {word for text in texts for word in rules.words(text)}
        return [{word: rules.term(word) for word in words}] * len(texts)

    def meanings(self, texts: Sequence[str], language: Language, report: Report | None = None) -> Array:
        """Return a unit vector for each text, from fastText if it was chosen and else from the sentence encoder."""
        return self._vectors.embed(texts, language) if self._vectors else self.embed(texts, report)

    def embed(self, texts: Sequence[str], report: Report | None = None) -> Array:
        """Return unit vectors (texts, width)."""
        values = self._outputs(ENCODER.name, texts, lambda chunk: self._networks.encoder()(chunk), report)
        return values.reshape(-1, ENCODER.width)

    def entail(self, model: Model, pairs: Sequence[tuple[str, str]], report: Report | None = None) -> Array:
        """Return (pairs, 3): the probabilities that the first text entails, leaves open or contradicts the second."""
        values = self._outputs(model.name, pairs, lambda chunk: self._networks.judge(model)(chunk)[:, :3], report)
        return values.reshape(-1, 3)

    def entail_with_vectors(
        self, model: Model, pairs: Sequence[tuple[str, str]], report: Report | None = None
    ) -> tuple[Array, Array]:
        """Return what `entail` does, and (pairs, width): how the model sees the second text beside the first."""
        name = f"{model.name} with vectors"
        values = self._outputs(name, pairs, lambda chunk: self._networks.judge(model)(chunk), report)
        rows = values.reshape(-1, 3 + model.width)
        return rows[:, :3], rows[:, 3:]

    def _outputs(
        self, name: str, items: Sequence[Item], compute: Callable[[list[Item]], Array], report: Report | None
    ) -> Array:
        keys = {item: cache_key(name, item) for item in items}
        values = dict(self._store.get_many(list(keys.values())))
        missing = sorted((item for item, key in keys.items() if key not in values), key=_length)
        total = sum(map(_length, missing))
        done = 0
        for chunk in _chunks(missing):
            rows = compute(chunk).astype("<f4")
            computed = {keys[item]: row.tobytes() for item, row in zip(chunk, rows, strict=True)}
            self._store.put_many(computed)
            values |= computed
            done += sum(map(_length, chunk))
            if report:
                report(done / total)
        return np.frombuffer(b"".join(values[keys[item]] for item in items), "<f4")


def _length(item: str | tuple[str, str]) -> int:
    return 1 + len("".join(item))


def _chunks(items: list[Item]) -> Iterator[list[Item]]:
    ends = accumulate(map(_length, items))
    for _, chunk in groupby(zip(ends, items, strict=True), key=lambda pair: pair[0] // CHUNK):
        yield [item for _, item in chunk]
