"""Layers whose kind and attributes are drawn at random, for varied_networks.py."""
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from model_builder import Builder

Choice = TypeVar("Choice")


class Map(NamedTuple):
    """A feature map, with the batch and the channels first."""
    value: str
    channels: int


class Layers(Builder):
    """One network keeps to one activation and one norm, as real ones do. `rank` counts spatial axes."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.rank = 2
        self.activation = self.pick("Relu", "Relu", "LeakyRelu", "PRelu", "HardSwish", "Elu", "silu", "gelu")
        self.norm = self.pick("none", "batch", "batch", "instance", "group")
        self.padding = self.pick("zeros", "zeros", "zeros", "reflect", "edge")

    def pick(self, *choices: Choice) -> Choice:
        return choices[self.random.integers(len(choices))]

    def activate(self, x: Map) -> Map:
        if self.activation == "silu":
            return Map(self.node("Mul", x.value, self.node("Sigmoid", x.value)), x.channels)
        if self.activation == "gelu":
            return Map(self.gelu(x.value), x.channels)
        slopes = [self.bias(x.channels, *[1] * self.rank)] if self.activation == "PRelu" else []
        return Map(self.node(self.activation, x.value, *slopes), x.channels)

    def group_norm(self, x: Map, groups: int) -> str:
        y = self.node("InstanceNormalization", self.reshape(x.value, 0, groups, -1), self.constant([1] * groups),
                      self.constant([0] * groups))
        y, shape = self.node("Reshape", y, self.node("Shape", x.value)), [x.channels, *[1] * self.rank]
        return self.node("Add", self.node("Mul", y, self.gain(*shape)), self.bias(*shape))

    def normalise(self, x: Map) -> Map:
        if self.norm == "batch":
            return Map(self.batch_norm(*x), x.channels)
        if self.norm == "instance":
            return Map(self.node("InstanceNormalization", x.value, self.gain(x.channels), self.bias(x.channels)),
                       x.channels)
        return Map(self.group_norm(x, 1 if x.channels % 4 else 4), x.channels) if self.norm == "group" else x

    def pad(self, x: Map, before: int, after: int, mode: str = "constant") -> Map:
        pads = self.integers([0, 0, *[before] * self.rank, 0, 0, *[after] * self.rank])
        return Map(self.node("Pad", x.value, pads, mode=mode), x.channels)

    def convolve(self, x: Map, channels: int, size: int = 3, stride: int = 1, groups: int = 1,
                 dilation: int = 1) -> Map:
        reach = size // 2 * dilation
        is_padded = self.padding != "zeros" and reach > 0
        x = self.pad(x, reach, reach, self.padding) if is_padded else x
        return Map(self.conv(*x, channels, size, stride, groups, dilation, self.rank, pads=not is_padded), channels)

    def block(self, x: Map, channels: int, size: int = 3, stride: int = 1, groups: int = 1, dilation: int = 1) -> Map:
        return self.activate(self.normalise(self.convolve(x, channels, size, stride, groups, dilation)))

    def add(self, x: Map, y: Map) -> Map:
        return Map(self.node("Add", x.value, y.value), x.channels)

    def join(self, parts: Sequence[Map]) -> Map:
        return Map(self.node("Concat", *(part.value for part in parts), axis=1), sum(part.channels for part in parts))

    def halves(self, x: Map) -> list[Map]:
        return [Map(half, x.channels // 2) for half in self.node_results(2, "Split", x.value, axis=1)]

    def pool(self, x: Map, kind: str, size: int, stride: int) -> Map:
        return Map(self.node(kind, x.value, kernel_shape=[size] * self.rank, strides=[stride] * self.rank,
                             pads=[(size - 1) // 2] * 2 * self.rank), x.channels)

    def halve(self, x: Map, how: str) -> Map:
        if how == "SpaceToDepth":
            return Map(self.node(how, x.value, blocksize=2), 4 * x.channels)
        return self.block(x, x.channels, stride=2) if how == "Conv" else self.pool(x, how, self.pick(2, 3), 2)

    def enlarge(self, x: Map, how: str, factor: int = 2) -> Map:
        if how == "ConvTranspose":
            size, channels = self.pick(factor, factor + 1, factor + 2), max(x.channels // 2, 1)
            margin = (size - factor + 1) // 2
            weights = self.weights(x.channels, channels, *[size] * self.rank,
                                   fan_in=x.channels * (size / factor) ** self.rank)
            return Map(self.node(how, x.value, weights, self.bias(channels), strides=[factor] * self.rank,
                                 pads=[margin] * 2 * self.rank, output_padding=[(size - factor) % 2] * self.rank),
                       channels)
        if how == "DepthToSpace":
            channels = max(x.channels // 2, 1)
            return Map(self.node(how, self.convolve(x, channels * factor ** 2, self.pick(1, 3)).value,
                                 blocksize=factor, mode=self.pick("CRD", "CRD", "DCR")), channels)
        alignment = "asymmetric" if how == "nearest" else self.pick("half_pixel", "align_corners")
        return Map(self.node("Resize", x.value, "", self.constant([1, 1, *[factor] * self.rank]), mode=how,
                             coordinate_transformation_mode=alignment, nearest_mode="floor"), x.channels)

    def squeeze_excite(self, x: Map) -> Map:
        mean = (self.node("GlobalAveragePool", x.value) if self.pick(True, False) else
                self.node("ReduceMean", x.value, axes=list(range(2, 2 + self.rank))))
        narrow = self.activate(self.convolve(Map(mean, x.channels), max(x.channels // 4, 1), 1))
        gate = self.node(self.pick("Sigmoid", "HardSigmoid"), self.convolve(narrow, x.channels, 1).value)
        return Map(self.node("Mul", x.value, gate), x.channels)

    def shuffle_channels(self, x: Map, side: int) -> Map:
        groups = self.node("Transpose", self.reshape(x.value, 0, 2, -1, side, side), perm=[0, 2, 1, 3, 4])
        return Map(self.reshape(groups, 0, -1, side, side), x.channels)

    def classify(self, x: Map) -> str:
        features = self.node("Flatten", self.node(self.pick("GlobalAveragePool", "GlobalMaxPool"), x.value))
        return self.gemm(features, x.channels, self.pick(10, 37, 100))
