"""The pretrained models: where they come from, and their one-time conversion into a folder."""

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock

from nlp.reading.languages import RULES
from nlp.reading.languages.rules import Judge
from nlp.types import Language

# Raise this whenever nlp/onnx_graphs.py changes what a graph gives, to leave stored models and cached outputs behind.
FORMAT = 1


class ModelError(Exception):
    """A model can't be fetched, stored or loaded. The message says why and never holds an answer."""


@dataclass(frozen=True)
class Model:
    repository: str
    revision: str
    architecture: Literal["bert", "deberta"]
    width: int

    @property
    def name(self) -> str:
        return f"{self.repository.partition('/')[2]}-{self.revision[:8]}-{FORMAT}"

    @property
    def folder_name(self) -> str:
        """A judge's names its graph's second output, so that a folder without one is never opened."""
        return self.name if self.architecture == "bert" else f"{self.name}-tokens"


ENCODER = Model(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "bert",
    384,
)
JUDGES: dict[Judge, Model] = {
    "english": Model(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "6f5cf0a2b59cabb106aca4c287eed12e357e90eb", "deberta", 768
    ),
    "multilingual": Model(
        "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli", "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c", "deberta", 768
    ),
}
#: Each language's judge of entailment.
ENTAILMENT: dict[Language, Model] = {code: JUDGES[rules.judge] for code, rules in RULES.items()}
#: It was trained on English, but reads Italian better than the smaller multilingual model does.
REVIEWER = Model(
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    "deberta",
    1024,
)
SAME_VOCABULARY = {REVIEWER: JUDGES["english"]}
ALL_MODELS = (ENCODER, *JUDGES.values(), REVIEWER)


def ensure_models(models_dir: Path | None = None) -> None:
    """Download and convert whichever models are missing. Several processes may call this at once."""
    for model in ALL_MODELS:
        model_folder(model, models_dir)


def default_folder() -> Path:
    return Path.home() / ".cache" / "groupgrade" / "models"


def model_folder(model: Model, models_dir: Path | None = None) -> Path:
    """Return the folder of the converted `model`, making it first if need be."""
    parent = models_dir or default_folder()
    folder = parent / model.folder_name
    try:
        if not folder.is_dir():
            parent.mkdir(parents=True, exist_ok=True)
            with FileLock(parent / f"{folder.name}.lock"):
                if not folder.is_dir():
                    # The folder gets its name last, so an interrupted run never leaves half a model in use.
                    partial = parent / f"{folder.name}.partial"
                    partial.mkdir(exist_ok=True)
                    _convert(model, _download(model, parent), partial)
                    partial.rename(folder)
    except OSError as error:
        raise ModelError(f"The models can't be stored in {parent}: {error.strerror}.") from error
    return folder


def _download(model: Model, parent: Path) -> dict[str, str]:
    from huggingface_hub import hf_hub_download

    print(f"Fetching {model.repository} (up to 900 MB, once)", file=sys.stderr)
    try:
        return {
            name: hf_hub_download(model.repository, name, revision=model.revision)
            for name in ("config.json", "tokenizer.json", "model.safetensors")
        }
    except Exception as error:  # The hub client lets its HTTP library's errors through, and has changed library.
        raise ModelError(
            f"{model.repository} is not in {parent} and can't be downloaded from the Hugging Face hub "
            f"({type(error).__name__}). Check the network and the free disk space, or copy that folder from a "
            "machine that has the models."
        ) from error


def _convert(model: Model, files: dict[str, str], folder: Path) -> None:
    import numpy as np
    from safetensors import safe_open

    from nlp import onnx_graphs

    print(f"Converting {model.repository}", file=sys.stderr)
    config = json.loads(Path(files["config.json"]).read_text(encoding="utf-8"))
    build = onnx_graphs.bert_graph if model.architecture == "bert" else onnx_graphs.deberta_graph
    with safe_open(files["model.safetensors"], "numpy") as weights:
        # Word vectors are much of each model. Outside the graph they are memory-mapped, and shared between workers.
        names = weights.keys()
        (words,) = (name for name in names if name.endswith("word_embeddings.weight"))
        np.save(folder / "words.npy", weights.get_tensor(words).astype(np.float16, copy=False))
        graph = build(weights.get_tensor, config)
    (folder / "graph.onnx").write_bytes(graph.SerializeToString())
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(files[name], folder / name)
