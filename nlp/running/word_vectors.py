"""Sentence vectors from fastText, as in Menini et al. (2019). They need the `fasttext` extra."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from nlp.arrays import Array
from nlp.models import ModelError
from nlp.reading.languages import RULES
from nlp.types import Language


class WordVectors:
    def __init__(self, path: Path) -> None:
        """`path` is one .bin file for every language, or a folder of files named as published: cc.it.300.bin."""
        self._path = path
        self._models: dict[Path, Any] = {}
        self._loading = Lock()

    def embed(self, texts: Sequence[str], language: Language) -> Array:
        """Return unit vectors of the texts without their stop words."""
        with self._loading:
            model = self._model(language)
        rules = RULES[language]
        vectors = np.zeros((len(texts), model.get_dimension()), np.float32)
        for row, text in enumerate(texts):
            words = [word for word in rules.words(text) if word not in rules.stop_words]
            vectors[row] = model.get_sentence_vector(" ".join(words) or text)
        # A text that the model has nothing for would otherwise be at a distance even from itself.
        vectors[~vectors.any(axis=1)] = 1
        unit: Array = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return unit

    def _model(self, language: Language) -> Any:
        file = self._path / f"cc.{language}.300.bin" if self._path.is_dir() else self._path
        if file not in self._models:
            try:
                import fasttext

                self._models[file] = fasttext.load_model(str(file))
            except ImportError as error:
                raise ModelError("fastText is not installed. Install groupgrade[fasttext].") from error
            except ValueError as error:
                raise ModelError(f"{file} is missing, or is not a fastText .bin model.") from error
        return self._models[file]
