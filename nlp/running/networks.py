"""Running the transformers: tokens, windows over long texts, and batches of similar length."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from nlp.arrays import Array
from nlp.models import ModelError

# Big enough to pay for reading the weights, small enough that activations stay in the CPU's cache.
BATCH_TOKENS = 512
# The encoder was trained on 128 tokens, two of them markers.
ENCODER_WINDOW = 126
# Two of these and three markers fit the entailment model's 512 positions.
ENTAILMENT_WINDOW = 254
# A window starts at most this share of its length after the last, so that what one cuts the next has whole.
WINDOW_STRIDE = 0.8
# With more padding than this, a new batch costs less.
BATCH_PADDING = BATCH_TOKENS // 16
# Added to the attention scores of padding, so that no token attends to it.
MASKED = -1e9


@cache
def _tokenizer(folder: Path) -> Any:
    """One takes 100 to 300 MB, so networks with the same vocabulary share it."""
    tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
    tokenizer.padding = tokenizer.truncation = None
    return tokenizer.compile()


class _Network:
    def __init__(self, folder: Path, threads: int | None, vocabulary_folder: Path | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or 0
        # Spinning threads starve the web server and other workers on a small machine.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # Or each model would keep as much memory as its largest batch ever took.
        options.enable_cpu_mem_arena = False
        try:
            self._session = onnxruntime.InferenceSession(
                folder / "graph.onnx",
                options,
                ["CPUExecutionProvider"],
                disabled_optimizers=["SkipLayerNormFusion"],  # The fused operator is the slower one on a CPU.
            )
            self._tokenizer = _tokenizer(vocabulary_folder or folder)
            self._words = np.load(folder / "words.npy", mmap_mode="r")
            self._config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        except Exception as error:  # Neither onnxruntime nor tokenizers has a narrower base class.
            raise ModelError(f"The model in {folder} is damaged. Delete that folder to fetch it again.") from error
        self._start, self._end = self._tokenizer.encode("").ids

    def _windows(self, text: str, size: int) -> list[list[int]]:
        """Cover all of `text` with windows of equal length that overlap by a fifth or more."""
        # A student who types "[SEP]" has written five characters, not a marker.
        ids = list(self._tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids)
        if len(ids) <= size:
            return [ids]
        count = 1 + int(np.ceil((len(ids) - size) / (WINDOW_STRIDE * size)))
        return [ids[start : start + size] for start in np.linspace(0, len(ids) - size, count).astype(int)]

    def _run(self, sequences: list[list[int]], read: Callable[..., Array]) -> Array:
        """Stack `read(sequence, *outputs)` of every sequence, in input order."""
        rows: dict[int, Array] = {}
        for batch in _batches(sequences):
            ids = np.zeros((len(batch), len(sequences[batch[-1]])), np.int64)
            padding = np.full(ids.shape, MASKED, np.float32)
            for row, index in enumerate(batch):
                ids[row, : len(sequences[index])] = sequences[index]
                padding[row, : len(sequences[index])] = 0
            inputs = {"embedded": self._words[ids].astype(np.float32), "padding": padding[:, None, None, :]}
            outputs = self._session.run(None, inputs | self._position_inputs(ids.shape[1]))
            rows |= {index: read(sequences[index], *own) for index, *own in zip(batch, *outputs, strict=True)}
        return np.stack([rows[index] for index in range(len(sequences))])

    def _position_inputs(self, length: int) -> dict[str, Array]:
        return {}


class Encoder(_Network):
    def __call__(self, texts: Sequence[str]) -> Array:
        """Return unit vectors (texts, 384): the mean over all of a text's tokens."""
        windows = [self._windows(text, ENCODER_WINDOW) for text in texts]
        sequences = [[self._start, *window, self._end] for of_text in windows for window in of_text]
        window_sums = self._run(sequences, lambda sequence, tokens: tokens[: len(sequence)].sum(0))
        sums = np.add.reduceat(window_sums, _starts(windows))
        vectors: Array = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors


class Entailment(_Network):
    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Array:
        """Return (pairs, 3 + width): the probabilities that the first text entails, leaves open or contradicts the
        second, and then the mean vector of the second's tokens, as the model sees them beside the first.

        Any window of a long premise can entail or contradict, while a long hypothesis is entailed only as far as its
        windows are on average.
        """
        texts = {text for pair in pairs for text in pair}
        windows = {text: self._windows(text, ENTAILMENT_WINDOW) for text in texts}
        grids = [list(product(windows[premise], windows[hypothesis])) for premise, hypothesis in pairs]
        sequences = [[self._start, *first, self._end, *second, self._end] for grid in grids for first, second in grid]
        by_window = self._run(sequences, self._read)
        outputs = np.split(by_window, _starts(grids)[1:])
        combined = np.empty((len(pairs), by_window.shape[1]), np.float32)
        for row, ((premise, _), output) in enumerate(zip(pairs, outputs, strict=True)):
            grid = output[:, :3].reshape(len(windows[premise]), -1, 3)
            entails = grid[..., 0].max(0).mean()
            leaves_open = grid[..., 1].min(0).mean()
            contradicts = grid[..., 2].max()
            combined[row, :3] = entails, leaves_open, contradicts
            combined[row, 3:] = output[:, 3:].mean(0)
        combined[:, :3] /= combined[:, :3].sum(1, keepdims=True)
        return combined

    def _read(self, sequence: list[int], probabilities: Array, tokens: Array) -> Array:
        hypothesis = tokens[sequence.index(self._end) + 1 : len(sequence) - 1]
        return np.concatenate([probabilities, hypothesis.sum(0) / max(1, len(hypothesis))])

    def _position_inputs(self, length: int) -> dict[str, Array]:
        # Near distances have a bucket each; far ones share buckets on a logarithmic scale.
        span = self._config["position_buckets"]
        longest = self._config["max_position_embeddings"]
        near = span // 2
        distance = np.arange(1 - length, length)
        size = np.maximum(np.abs(distance), near)
        far = np.ceil(np.log(size / near) / np.log((longest - 1) / near) * (near - 1)) + near
        buckets = np.where(size > near, np.sign(distance) * far, distance).astype(np.int64)
        positions = np.arange(length, dtype=np.int64)
        return {
            "buckets": np.clip(buckets + span, 0, 2 * span - 1),
            "offsets": positions[:, None] - positions + length - 1,
        }


def _starts(parts: Sequence[Sequence[object]]) -> Array:
    return np.cumsum([0, *map(len, parts[:-1])])


def _batches(sequences: list[list[int]]) -> Iterator[list[int]]:
    """Yield indices from short to long, so that little of a batch is padding."""
    batch: list[int] = []
    for index in sorted(range(len(sequences)), key=lambda index: len(sequences[index])):
        length = len(sequences[index])
        padding = length * len(batch) - sum(len(sequences[member]) for member in batch)
        tokens = length * (len(batch) + 1)
        if batch and (tokens > BATCH_TOKENS or padding > BATCH_PADDING):
            yield batch
            batch = []
        batch.append(index)
    yield batch
