"""ONNX graphs of BERT and DeBERTa, written straight from their published weights, so PyTorch is never needed.

Both graphs take `embedded` (batch, tokens, width), the looked-up word vectors, and `padding` (batch, 1, 1, tokens),
which is 0 on real tokens and very negative elsewhere.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from scipy.linalg import hadamard

from nlp.arrays import Array

ReadWeight = Callable[[str], Array]
"""Reads one of the published arrays by its name, so that they are never all in memory."""

# Matrix products run in 8 bits, but DeBERTa's activations have a few huge channels, which would take all 256 levels.
# Rotating both factors by this matrix, a block of channels at a time, spreads them out and leaves the product the same.
_ROTATION = (hadamard(32) / np.sqrt(32)).astype(np.float32)
# A value from -1 to 1 becomes a byte, in steps of this size from this zero.
_STEP = np.array([1 / 127], np.float32)
_ZERO = np.array([128], np.uint8)
_RUNTIME_OPERATORS = {"MatMulIntegerToFloat", "MultiHeadAttention", "BiasGelu"}


class _Graph:
    def __init__(self, read_weight: ReadWeight, config: Mapping[str, Any]) -> None:
        self._read_weight = read_weight
        self.width: int = config["hidden_size"]
        self.heads: int = config["num_attention_heads"]
        self.epsilon: float = config["layer_norm_eps"]
        # It is filled in place, because ONNX's helpers would copy every weight twice.
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        self._model = helper.make_model(onnx.GraphProto(name="transformer"), opset_imports=opsets, ir_version=9)
        self._nodes = self._model.graph.node
        self._constants = self._model.graph.initializer
        self._rounded: dict[str, tuple[str, str]] = {}

    def weight(self, name: str) -> Array:
        return self._read_weight(name).astype(np.float32)

    def op(self, kind: str, *inputs: str | Array | list[int], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}{len(self._nodes)}"
        domain = "com.microsoft" if kind in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: Array | list[int]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def product(self, x: str, name: str) -> str:
        matrix = self.weight(f"{name}.weight")
        matrix = (matrix.reshape(-1, len(_ROTATION)) @ _ROTATION).reshape(matrix.shape)
        # x86 processors without VNNI add neighbouring products in 16 bits, so two weights together must fit a byte too.
        pairs = matrix[:, 0::2] + matrix[:, 1::2]
        scales = np.abs(np.hstack([matrix, pairs])).max(axis=1) / np.float32(127)
        levels = np.rint(matrix.T / scales).astype(np.int8)
        rounded, peak = self._round(x)
        return self.op("Mul", self.op("MatMulIntegerToFloat", rounded, levels, _STEP, scales, _ZERO), peak)

    def _round(self, x: str) -> tuple[str, str]:
        """Round with one scale per token, so that no text's result depends on the others in its batch."""
        if x not in self._rounded:
            blocks = self.op("MatMul", self.op("Reshape", x, [-1, len(_ROTATION)]), _ROTATION)
            rotated = self.op("Reshape", blocks, self.op("Shape", x))
            lowest = self.op("ReduceMin", rotated, [-1])
            highest = self.op("ReduceMax", rotated, [-1])
            peak = self.op("Max", highest, self.op("Neg", lowest))
            rounded = self.op("QuantizeLinear", self.op("Div", rotated, peak), _STEP, _ZERO)
            self._rounded[x] = rounded, peak
        return self._rounded[x]

    def dense(self, x: str, name: str) -> str:
        return self.op("Add", self.product(x, name), self.weight(f"{name}.bias"))

    def exact_dense(self, x: str, name: str) -> str:
        return self.op("Gemm", x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), transB=1)

    def affine(self, name: str) -> tuple[Array, Array]:
        return self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self.affine(name), epsilon=self.epsilon)

    def after_attention(self, x: str, context: str, layer: str) -> str:
        """The rest of a layer, which is the same in both architectures."""
        x = self._residual(x, context, f"{layer}.attention.output")
        name = f"{layer}.intermediate.dense"
        expanded = self.op("BiasGelu", self.product(x, name), self.weight(f"{name}.bias"))
        return self._residual(x, expanded, f"{layer}.output")

    def _residual(self, x: str, branch: str, name: str) -> str:
        return self.norm(self.op("Add", self.dense(branch, f"{name}.dense"), x), name)

    def tokens(self) -> str:
        return self.op("Shape", "embedded", start=1, end=2)

    def model(self, *results: str, **index_inputs: int) -> onnx.ModelProto:
        ranks = [("embedded", TensorProto.FLOAT, 3), ("padding", TensorProto.FLOAT, 4)]
        ranks += [(name, TensorProto.INT64, rank) for name, rank in index_inputs.items()]
        graph = self._model.graph
        graph.input.extend(helper.make_tensor_value_info(name, kind, [None] * rank) for name, kind, rank in ranks)
        graph.output.extend(helper.make_tensor_value_info(result, TensorProto.FLOAT, None) for result in results)
        return self._model


def bert_graph(read_weight: ReadWeight, config: Mapping[str, Any]) -> onnx.ModelProto:
    """A BERT encoder that returns every token's vector."""
    g = _Graph(read_weight, config)
    positions = g.weight("embeddings.position_embeddings.weight")
    positions += g.weight("embeddings.token_type_embeddings.weight")[0]
    x = g.norm(g.op("Add", "embedded", g.op("Slice", positions, [0], g.tokens())), "embeddings")
    bias = g.op("Expand", "padding", g.op("Concat", g.tokens(), [1], axis=0))
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        query, key, value = (g.dense(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value"))
        context = g.op("MultiHeadAttention", query, key, value, "", "", bias, num_heads=g.heads)
        x = g.after_attention(x, context, layer)
    return g.model(x)


def deberta_graph(read_weight: ReadWeight, config: Mapping[str, Any]) -> onnx.ModelProto:
    """A DeBERTa-v3 classifier that returns class probabilities, and a late vector of every token.

    It also takes `buckets`, the rows of the relative position table that this length needs, and `offsets`
    (tokens, tokens), which says for each pair of tokens which of those rows is theirs.
    """
    g = _Graph(read_weight, config)
    head_width = g.width // g.heads
    scale = np.float32((3 * head_width) ** -0.5)
    table = g.weight("deberta.encoder.rel_embeddings.weight")
    gain, shift = g.affine("deberta.encoder")
    standardised = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + g.epsilon)
    table = standardised * gain + shift

    shape = g.op("Concat", g.op("Shape", "embedded", end=1), [g.heads, 1, 1], axis=0)
    from_query = g.op("Expand", "offsets", shape)
    from_key = g.op("Expand", g.op("Transpose", "offsets"), shape)

    def position_scores(content: str, projection: str, offsets: str) -> str:
        # The table's projection doesn't depend on the text, and on short texts it would cost more than the text does.
        projected = (table @ g.weight(f"{projection}.weight").T + g.weight(f"{projection}.bias")) * scale
        rows = g.op("Gather", projected.reshape(-1, g.heads, head_width), "buckets")
        by_head = g.op("Transpose", g.op("Reshape", content, [0, 0, g.heads, head_width]), perm=[0, 2, 1, 3])
        scores = g.op("MatMul", by_head, g.op("Transpose", rows, perm=[1, 2, 0]))
        return g.op("GatherElements", scores, offsets, axis=3)

    x = g.norm("embedded", "deberta.embeddings")
    layer_inputs = []
    for number in range(config["num_hidden_layers"]):
        layer_inputs.append(x)
        layer = f"deberta.encoder.layer.{number}"
        names = [f"{layer}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = (g.dense(x, name) for name in names)
        to_position = position_scores(query, names[1], from_query)
        to_content = g.op("Transpose", position_scores(key, names[0], from_key), perm=[0, 1, 3, 2])
        bias = g.op("Add", g.op("Add", to_position, to_content), "padding")
        context = g.op("MultiHeadAttention", query, key, value, "", "", bias, num_heads=g.heads, scale=float(scale))
        if number == config["num_hidden_layers"] - 1:  # The classifier reads only the first token.
            x, context = (g.op("Slice", tokens, [0], [1], [1]) for tokens in (x, context))
        x = g.after_attention(x, context, layer)
    pooled = g.op("Gelu", g.exact_dense(g.op("Squeeze", x, [1]), "pooler.dense"))
    every_token = g.op("Mean", *layer_inputs[-2:])
    return g.model(g.op("Softmax", g.exact_dense(pooled, "classifier")), every_token, buckets=1, offsets=2)
