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


def _terms_of(text: str, tagged: dict[str, list[str]], rules: Rules) -> dict[str, str | None]:
    """`tagged` has the lemma and the part of speech of each word that Stanza split as the rules do."""
    terms = {}
    for word in rules.words(text):
        lemma, tag = tagged.get(word, (None, None))
        telling = word in rules.negations or word in rules.numbers or word in rules.places
        terms[word] = None if tag in FUNCTION_TAGS and not telling else rules.term(word, lemma)
    return terms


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
            new = {keys[text]: self._tag(text, rules) for text in missing}
            store.put_many(new)
            tags |= new

        return [_terms_of(text, json.loads(tags[keys[text]]), rules) for text in texts]

    def _tag(self, text: str, rules: Rules) -> bytes:
        # A pipeline keeps state while it runs, so threads take turns.
        with self._turn:
            tokens = self._pipeline(rules)(text)
        return json.dumps({token.lower_: (token.lemma_, token.pos_) for token in tokens}).encode()

    def _pipeline(self, rules: Rules) -> Any:
        if rules.code not in self._pipelines:
            self._pipelines[rules.code] = self._load(rules)
        return self._pipelines[rules.code]

    def _load(self, rules: Rules) -> Any:
        try:
            import spacy_stanza
            import stanza
        except ImportError as error:
            raise ModelError("Stanza is not installed. Install groupgrade[stanza].") from error
        # The Stanza that spacy-stanza pins keeps arrays in its model files, which newer PyTorch refuses by default.
        os.environ.setdefault("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
        own_folder = self._folder / rules.code
        try:
            if not own_folder.is_dir():
                stanza.download(rules.code, str(self._folder), processors=rules.stanza_processors, verbose=False)
            return spacy_stanza.load_pipeline(
                rules.code,
                dir=str(self._folder),
                processors=rules.stanza_processors,
                download_method=None,
                logging_level="ERROR",
                use_gpu=False,
            )
        except Exception as error:  # Stanza's, PyTorch's and the network's errors share no base class.
            raise ModelError(
                f"Stanza's models can't be loaded from {own_folder} ({type(error).__name__}). "
                "Delete that folder to fetch them again, or copy its parent from a machine that has them."
            ) from error
