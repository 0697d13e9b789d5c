"""Writes ONNX models layer by layer, with seeded weights, in the forms that PyTorch exports."""
import importlib
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from runners import Array

onnx = importlib.import_module("onnx")


class Builder:
    """A value is its name. Weights are scaled so that activations stay near 1 at any depth."""

    def __init__(self, seed: int = 0, opset: int = 17) -> None:
        self.random = np.random.default_rng(seed)
        self.opset = opset
        self.inputs: list[Any] = []
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def input(self, name: str, shape: Sequence[int | str], kind: type = np.float32) -> str:
        element = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self.inputs.append(onnx.helper.make_tensor_value_info(name, element, shape))
        return name

    def constant(self, values: object, kind: type = np.float32) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(onnx.numpy_helper.from_array(np.asarray(values, kind), name))
        return name

    def integers(self, values: object) -> str:
        return self.constant(values, np.int64)

    def normal(self, *shape: int, deviation: float = 1) -> Array:
        values: Array = self.random.standard_normal(shape, np.float32) * np.float32(deviation)
        return values

    def weights(self, *shape: int, fan_in: float) -> str:
        return self.constant(self.normal(*shape, deviation=1 / math.sqrt(fan_in)))

    def bias(self, *shape: int) -> str:
        return self.constant(self.normal(*shape, deviation=0.1))

    def gain(self, *shape: int) -> str:
        return self.constant(self.random.uniform(0.75, 1.25, shape))

    def node_results(self, count: int, operator: str, *operands: str, **attributes: object) -> list[str]:
        name = f"{operator}_{len(self.nodes)}"
        results = [f"{name}_{i}" for i in range(count)]
        self.nodes.append(onnx.helper.make_node(operator, operands, results, name, **attributes))
        return results

    def node(self, operator: str, *operands: str, **attributes: object) -> str:
        return self.node_results(1, operator, *operands, **attributes)[0]

    def reshape(self, x: str, *shape: int) -> str:
        return self.node("Reshape", x, self.integers(shape))

    def conv(self, x: str, before: int, after: int, size: int, stride: int = 1, groups: int = 1,
             dilation: int = 1, rank: int = 2, bias: bool = True, pads: bool = True) -> str:
        kernel = [size] * rank
        weights = self.weights(after, before // groups, *kernel, fan_in=before // groups * size ** rank / 2)
        return self.node("Conv", x, weights, *([self.bias(after)] if bias else []), group=groups,
                         kernel_shape=kernel, strides=[stride] * rank, dilations=[dilation] * rank,
                         pads=[size // 2 * dilation * pads] * 2 * rank)

    def batch_norm(self, x: str, channels: int) -> str:
        return self.node("BatchNormalization", x, self.gain(channels), self.bias(channels), self.bias(channels),
                         self.gain(channels))

    def gemm(self, x: str, before: int, after: int) -> str:
        """What a linear layer becomes on a matrix."""
        return self.node("Gemm", x, self.weights(after, before, fan_in=before), self.bias(after), transB=1)

    def linear(self, x: str, before: int, after: int) -> str:
        """What it becomes on more axes."""
        return self.node("Add", self.bias(after), self.node("MatMul", x, self.weights(before, after, fan_in=before)))

    def layer_norm(self, x: str, width: int) -> str:
        return self.node("LayerNormalization", x, self.gain(width), self.bias(width), axis=-1, epsilon=1e-5)

    def gelu(self, x: str) -> str:
        erf = self.node("Erf", self.node("Div", x, self.constant(math.sqrt(2))))
        return self.node("Mul", self.node("Mul", x, self.node("Add", erf, self.constant(1))), self.constant(0.5))

    def attention(self, x: str, width: int, heads: int, mask: str = "") -> str:
        """`mask` is added to the scores."""
        def split(order: Sequence[int]) -> str:
            return self.node("Transpose", self.reshape(self.linear(x, width, width), 0, 0, heads, -1), perm=order)

        query, key, value = split([0, 2, 1, 3]), split([0, 2, 3, 1]), split([0, 2, 1, 3])
        scores = self.node("Div", self.node("MatMul", query, key), self.constant(math.sqrt(width / heads)))
        shares = self.node("Softmax", self.node("Add", scores, mask) if mask else scores, axis=-1)
        mixed = self.node("Transpose", self.node("MatMul", shares, value), perm=[0, 2, 1, 3])
        return self.linear(self.reshape(mixed, 0, 0, width), width, width)

    def encoder_layer(self, x: str, width: int, heads: int, mask: str = "") -> str:
        x = self.layer_norm(self.node("Add", self.attention(x, width, heads, mask), x), width)
        hidden = self.gelu(self.linear(x, width, 4 * width))
        return self.layer_norm(self.node("Add", self.linear(hidden, 4 * width, width), x), width)

    def model(self, outputs: Mapping[str, str], kind: type = np.float32) -> bytes:
        names = {value: name for name, value in outputs.items()}
        for node in self.nodes:
            for values in (node.input, node.output):
                values[:] = [names.get(value, value) for value in values]
        element = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        results = [onnx.helper.make_tensor_value_info(name, element, None) for name in outputs]
        graph = onnx.helper.make_graph(self.nodes, "seeded", self.inputs, results, self.constants)
        model = onnx.helper.make_model(graph, ir_version=9, opset_imports=[onnx.helper.make_opsetid("", self.opset)])
        return bytes(model.SerializeToString())
