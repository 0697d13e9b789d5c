"""Small networks of the usual families, with sizes and layers drawn from a seed. Every input and
the output have the batch as their first axis."""
import math
from collections.abc import Callable

import numpy as np
from runners import Array, Arrays, aligned
from varied_layers import Layers, Map


class Network(Layers):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.batch = self.pick(1, 1, 1, 2, 3, 5)
        self.data: dict[str, Array] = {}

    def given(self, name: str, values: Array) -> str:
        self.data[name] = aligned(values)
        return self.input(name, ["batch", *values.shape[1:]], values.dtype.type)

    def floats(self, *shape: int) -> str:
        return self.given("x", self.normal(self.batch, *shape))

    def image(self, *sizes: int) -> Map:
        self.rank, channels = len(sizes), self.pick(1, 3, 3, 4, 7)
        return Map(self.floats(channels, *sizes), channels)

    def embedded(self, tokens: int, width: int) -> str:
        words = self.given("words", self.random.integers(0, 500, (self.batch, tokens)))
        return self.node("Gather", self.weights(500, width, fan_in=1), words)


def u_shape(net: Network, x: Map, width: int, depth: int) -> str:
    flat = net.rank == 2
    down = net.pick("MaxPool", "AveragePool", "Conv", *["SpaceToDepth"] * flat)
    up = net.pick("ConvTranspose", "nearest", *["linear"] * (net.rank > 1), *["DepthToSpace"] * flat)
    skips = []
    for level in range(depth):
        skips.append(net.block(net.block(x, width << level), width << level))
        x = net.halve(skips[-1], down)
    x = net.block(x, width << depth)
    for skip in reversed(skips):
        x = net.block(net.join([net.enlarge(x, up), skip]), skip.channels)
    return net.convolve(x, net.pick(1, 2, 3), 1).value


def unet(net: Network) -> str:
    return u_shape(net, net.image(8 * net.pick(6, 9, 12), 8 * net.pick(7, 12)), net.pick(5, 8, 12, 16), net.pick(2, 3))


def unet_1d(net: Network) -> str:
    return u_shape(net, net.image(8 * net.pick(50, 128, 333)), net.pick(8, 15, 24), 3)


def unet_3d(net: Network) -> str:
    return u_shape(net, net.image(net.pick(8, 12), 16, net.pick(20, 24)), net.pick(4, 7, 16), 2)


def mobile(net: Network) -> str:
    x = net.block(net.image(net.pick(96, 128), net.pick(96, 111)), 16, stride=2)
    for channels in (net.pick(16, 18, 24), net.pick(32, 40, 46), net.pick(64, 80, 100)):
        for stride in (2, 1):
            wide = x.channels * net.pick(3, 4, 6)
            y = net.block(net.block(x, wide, 1), wide, net.pick(3, 5), stride, groups=wide)
            y = net.normalise(net.convolve(net.squeeze_excite(y) if net.pick(True, False) else y, channels, 1))
            x = net.add(x, y) if stride == 1 else y
    return net.classify(x)


def shuffled(net: Network) -> str:
    side, half = net.pick(14, 23, 28), net.pick(12, 29, 48)
    x = net.block(net.image(2 * side, 2 * side), 2 * half, stride=2)
    for _ in range(4):
        kept, y = net.halves(x)
        y = net.block(net.convolve(net.block(y, half, 1), half, groups=half), half, 1)
        x = net.shuffle_channels(net.join([kept, y]), side)
    return net.classify(x)


def grouped(net: Network) -> str:
    groups = net.pick(2, 4, 8, 16)
    width = groups * net.pick(2, 3, 4, 8, 12)
    x = net.block(net.image(net.pick(60, 75), 64), width, net.pick(3, 5, 7), 2)
    for _ in range(3):
        x = net.add(x, net.convolve(net.block(net.block(x, width, 1), width, groups=groups), width, 1))
    return net.classify(x)


def segmenter(net: Network) -> str:
    width = net.pick(16, 21, 32)
    x = net.block(net.block(net.image(net.pick(96, 120), 128), width, stride=2), 2 * width, stride=2)
    x = net.block(net.join([net.block(x, width, dilation=dilation) for dilation in (1, 2, 5, 9)]), width, 1)
    return net.node("Softmax", net.enlarge(net.convolve(x, net.pick(2, 5, 21), 1), "linear", 4).value, axis=1)


def detector(net: Network) -> str:
    x, levels = net.block(net.image(32 * net.pick(4, 5), 32 * net.pick(4, 6)), 8, stride=2), []
    for channels in (16, 32, 64):
        parts = net.halves(net.block(net.block(x, channels, stride=2), channels, 1))
        parts.append(net.add(parts[1], net.block(net.block(parts[1], channels // 2), channels // 2)))
        levels.append(x := net.block(net.join(parts), channels, 1))
    pools = [net.block(x, 32, 1)]
    for _ in range(3):
        pools.append(net.pool(pools[-1], "MaxPool", 5, 1))
    heads = [net.block(net.join(pools), 64, 1)]
    for level in levels[1::-1]:
        heads.append(net.block(net.join([net.enlarge(heads[-1], "nearest"), level]), level.channels, 1))
    boxes = [net.reshape(net.convolve(head, 9, 1).value, 0, 9, -1) for head in heads]
    return net.node("Sigmoid", net.node("Concat", *boxes, axis=2))


def upscaler(net: Network) -> str:
    net.norm, width, factor = "none", net.pick(12, 16, 32), net.pick(2, 3, 4)
    image = net.image(net.pick(36, 45), net.pick(64, 80))
    parts = [net.block(image, width)]
    for _ in range(3):
        parts.append(net.block(net.join(parts), width // 2))
    x = net.convolve(net.add(parts[0], net.convolve(net.join(parts), width, 1)), image.channels * factor ** 2)
    detail = net.node("DepthToSpace", x.value, blocksize=factor, mode="CRD")
    return net.node("Add", detail, net.enlarge(image, net.pick("nearest", "linear", "cubic"), factor).value)


def causal(net: Network) -> str:
    width = net.pick(16, 30, 64)
    x = net.convolve(net.image(net.pick(100, 257, 1000)), width, 1)
    for dilation in (1, 2, 4, 8, 16):
        both = net.conv(*net.pad(x, 2 * dilation, 0), 2 * width, 3, dilation=dilation, rank=1, pads=False)
        signal, gate = net.halves(Map(both, 2 * width))
        gated = net.node("Mul", net.node("Tanh", signal.value), net.node("Sigmoid", gate.value))
        x = net.add(x, net.convolve(Map(gated, width), width, 1))
    return x.value


def transformer(net: Network) -> str:
    tokens, heads = net.pick(7, 32, 50, 77), net.pick(1, 2, 3, 8)
    width = heads * net.pick(8, 20, 32, 64)
    x = net.node("Add", net.embedded(tokens, width), net.bias(tokens, width))
    is_seen = np.arange(tokens) < net.random.integers(1, tokens + 1, (net.batch, 1))
    seen = net.reshape(net.given("mask", is_seen), 0, 1, 1, tokens)
    if net.pick(True, False):
        seen = net.node("And", seen, net.constant(np.tri(tokens), np.bool_))
    mask = net.node("Where", seen, net.constant(0), net.constant(net.pick(-1e4, -np.inf)))
    for _ in range(2):
        x = net.encoder_layer(x, width, heads, mask)
    return x


def recurrent(net: Network) -> str:
    cell, gates = net.pick(("LSTM", 4), ("GRU", 3))
    steps, width, units = net.pick(1, 20, 100), net.pick(13, 40, 128), net.pick(8, 24, 50, 128, 256, 460)
    direction, sides = net.pick(("forward", 1), ("bidirectional", 2))
    rows = net.embedded(steps, width) if net.pick(True, False) else net.floats(steps, width)
    x = net.node("Transpose", rows, perm=[1, 0, 2])
    lengths = net.given("lengths", net.random.integers(1, steps + 1, net.batch, np.int32)) if net.pick(0, 0, 1) else ""
    variant = {"linear_before_reset": net.pick(1, 1, 0)} if cell == "GRU" else {}
    for _ in range(net.pick(1, 2)):
        y = net.node(cell, x, net.weights(sides, gates * units, width, fan_in=width),
                     net.weights(sides, gates * units, units, fan_in=units), net.bias(sides, 2 * gates * units),
                     lengths, hidden_size=units, direction=direction, **variant)
        x, width = net.reshape(net.node("Transpose", y, perm=[0, 2, 1, 3]), 0, 0, -1), sides * units
    return net.linear(net.node("Transpose", x, perm=[1, 0, 2]), width, net.pick(1, 10, 29))


def perceptron(net: Network) -> str:
    net.rank, net.batch, width = 0, net.pick(1, 3, 17, 100), net.pick(5, 24, 162, 784)
    x = Map(net.floats(width), width)
    for _ in range(net.pick(1, 2, 4)):
        width = net.pick(30, 64, 256, 400)
        y = net.gemm(*x, width)
        x = net.activate(Map(net.layer_norm(y, width) if net.pick(0, 0, 1) else y, width))
    return net.node(net.pick("Tanh", "Softmax"), net.gemm(*x, net.pick(2, 6, 18)))


def odd_layer(net: Network, x: Map) -> Map:
    """Its margins add up to its reach or more, so no axis becomes empty."""
    def draw(*choices: int) -> list[int]:
        return [net.pick(*choices) for _ in range(net.rank)]

    kind = net.pick("Conv", "Conv", "Conv", "ConvTranspose", "MaxPool", "AveragePool")
    kernel, strides, dilations = net.pick([3] * net.rank, draw(1, 2, 3, 4, 5)), draw(1, 1, 1, 2, 3), draw(1, 1, 1, 2)
    if kind.endswith("Pool"):
        before = [net.pick(*range(size)) for size in kernel]
        extra = {"count_include_pad": net.pick(0, 1)} if kind == "AveragePool" else {}
        return Map(net.node(kind, x.value, kernel_shape=kernel, strides=strides,
                            pads=before + [size - 1 - pad for size, pad in zip(kernel, before)], **extra), x.channels)
    if net.pick(True, False):
        strides = dilations = [1] * net.rank
    reaches = [(size - 1) * dilation for size, dilation in zip(kernel, dilations)]
    before = [net.pick(*range(reach + 1)) for reach in reaches]
    after = [reach - pad + (kind == "Conv") * net.pick(0, 0, 1, 4) for reach, pad in zip(reaches, before)]
    groups = net.pick(1, net.pick(*(count for count in range(1, x.channels + 1) if x.channels % count == 0)))
    channels = groups * (net.pick(1, 2, 5, 17) if groups > 1 else net.pick(1, 6, 16, 33, 64, 72))
    channels = groups if channels > 100 else channels
    shape = (channels, x.channels // groups) if kind == "Conv" else (x.channels, channels // groups)
    weights = net.weights(*shape, *kernel, fan_in=x.channels // groups * math.prod(kernel))
    return Map(net.node(kind, x.value, weights, *[net.bias(channels)] * net.pick(0, 1), group=groups, strides=strides,
                        dilations=dilations, pads=before + after), channels)


def oddities(net: Network) -> str:
    """Uneven windows, and values that have several readers."""
    x = net.image(*net.pick([net.pick(1, 9, 200)], [net.pick(1, 5, 18), net.pick(2, 13, 31)], [17, 22], [3, 6, 7]))
    net.norm, net.padding = net.pick("none", "batch"), net.pick("zeros", "zeros", "edge")
    seen: list[Map] = []
    sequels: list[Callable[[Map], Map]] = [net.activate, net.normalise, net.squeeze_excite,
                                           lambda y: net.add(net.block(y, y.channels), y)]
    for _ in range(4):
        y = odd_layer(net, x)
        x = sequels[net.pick(0, 1, 2, 3)](y)
        seen += net.pick([], [y], [x])
    return net.node("Concat", *(net.node("Flatten", part.value) for part in [*seen, x]), axis=1)


def quantized(net: Network) -> str:
    """Pairs of quantise and dequantise around each layer. The peer is exact only for 7-bit weights."""
    kind = net.pick(np.uint8, np.int8)
    is_per_channel = net.pick(True, False)

    def rounded(x: Map) -> Map:
        levels = net.constant(1 / 32), net.constant(net.pick(96, 128) + np.iinfo(kind).min, kind)
        return Map(net.node("DequantizeLinear", net.node("QuantizeLinear", x.value, *levels), *levels), x.channels)

    def restored(values: Array, scales: Array) -> str:
        zeros = net.constant(np.zeros(scales.shape), values.dtype.type)
        levels = net.constant(values, values.dtype.type)
        return net.node("DequantizeLinear", levels, net.constant(scales), zeros, axis=0)

    def layer(x: Map, channels: int, size: int, stride: int = 1, groups: int = 1) -> Map:
        shape = (channels, x.channels // groups, size, size)
        spread = 0.025 / math.sqrt(math.prod(shape[1:]))
        scales = np.asarray(spread * net.random.uniform(0.8, 1.2, [channels] * is_per_channel))
        weights = restored(net.random.integers(-64, 64, shape, np.int8), scales)
        bias = restored(net.random.integers(-999, 999, channels, np.int32), scales / 32)
        y = net.node("Conv", x.value, weights, bias, group=groups, strides=[stride] * 2, pads=[size // 2] * 4)
        return rounded(Map(net.node("Relu", y) if net.pick(True, False) else y, channels))

    width = net.pick(12, 32, 64)
    x = layer(rounded(net.image(net.pick(56, 75), 64)), width, 3, 2)
    for _ in range(2):
        y = layer(layer(x, 2 * width, 1), 2 * width, 3, groups=net.pick(1, 2, 2 * width))
        x = rounded(net.pool(rounded(net.add(x, layer(y, width, 1))), "MaxPool", 3, net.pick(1, 2)))
    return x.value


FAMILIES: dict[str, Callable[[Network], str]] = {family.__name__: family for family in (
    unet, unet_1d, unet_3d, mobile, shuffled, grouped, segmenter, detector, upscaler, causal, transformer, recurrent,
    perceptron, oddities, quantized)}


def varied(family: str, seed: int) -> tuple[bytes, Arrays]:
    """A model, and inputs for it."""
    net = Network(seed * 100 + list(FAMILIES).index(family))
    return net.model({"y": FAMILIES[family](net)}), net.data
