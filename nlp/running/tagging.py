"""Lemmas and parts of speech from Stanza through spaCy, as in Menini et al. (2019). They need the `stanza` extra."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Any

from nlp.models import ModelError, default_folder
from nlp.reading.languages.rules import Rules
from nlp.running.cache import cache_key
from nlp.types import Language, OutputStore

# Articles, auxiliaries, conjunctions and pronouns, which say nothing even where the stop list lacks them.
FUNCTION_TAGS = frozenset({"AUX", "CCONJ", "DET", "PRON", "SCONJ"})
_PROCESSORS = {"en": "tokenize,pos,lemma", "it": "tokenize,mwt,pos,lemma"}


class StanzaTagger:
    def __init__(self, models_dir: Path | None) -> None:
        self._folder = (models_dir or default_folder()) / "stanza"
        self._pipelines: dict[Language, Any] = {}
        self._turn = Lock()

    def terms(self, texts: Sequence[str], rules: Rules, store: OutputStore) -> list[dict[str, str | None]]:
        """Return, for each text, the term of each of its words. Negations, numbers and scales keep their reading."""
        keys = {text: cache_key(f"stanza-{rules.code}", text) for text in texts}
        tags = dict(store.get_many(list(keys.values())))
        if missing := [text for text, key in keys.items() if key not in tags]:
            new = {keys[text]: self._tag(text, rules.code) for text in missing}
            store.put_many(new)
            tags |= new

        def term(word: str, lemma: str | None = None, tag: str = "") -> str | None:
            telling = word in rules.negations or word in rules.numbers or word in rules.places
            return None if tag in FUNCTION_TAGS and not telling else rules.term(word, lemma)

        tagged = (json.loads(tags[keys[text]]) for text in texts)
        return [
            {word: term(word, *own.get(word, ())) for word in rules.words(text)}
            for text, own in zip(texts, tagged, strict=True)
        ]

    def _tag(self, text: str, language: Language) -> bytes:
        # A pipeline keeps state while it runs, so threads take turns.
        with self._turn:
            tokens = self._pipeline(language)(text)
        return json.dumps({token.lower_: (token.lemma_, token.pos_) for token in tokens}).encode()

    def _pipeline(self, language: Language) -> Any:
        if language not in self._pipelines:
            try:
                import spacy_stanza
                import stanza
            except ImportError as error:
                raise ModelError("Stanza is not installed. Install groupgrade[stanza].") from error
            # The Stanza that spacy-stanza pins keeps arrays in its model files, which newer PyTorch refuses by default.
            os.environ.setdefault("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
            try:
                if not (self._folder / language).is_dir():
                    stanza.download(language, str(self._folder), processors=_PROCESSORS[language], verbose=False)
                self._pipelines[language] = spacy_stanza.load_pipeline(
                    language,
                    dir=str(self._folder),
                    processors=_PROCESSORS[language],
                    download_method=None,
                    logging_level="ERROR",
                    use_gpu=False,
                )
            except Exception as error:  # Stanza's, PyTorch's and the network's errors share no base class.
                raise ModelError(
                    f"Stanza's models can't be loaded from {self._folder / language} ({type(error).__name__}). "
                    "Delete that folder to fetch them again, or copy its parent from a machine that has them."
                ) from error
        return self._pipelines[language]
