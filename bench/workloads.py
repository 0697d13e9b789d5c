"""Each workload: a Neap graph, its data, and the peers that do the same work."""
import importlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from runners import BENCH, Array, Arrays, Runners, aligned, uniform
from timing import Timer, looped

# These two are installed for the benchmark alone, so the type checker does not see them.
cv2 = importlib.import_module("cv2")
onnx_parser = importlib.import_module("onnx.parser")

Peer = Callable[[Runners, Arrays, Arrays], Timer]


@dataclass
class Workload:
    title: str
    graph: str
    inputs: Arrays
    outputs: Arrays
    peers: dict[str, Peer] = field(default_factory=dict)
    tolerance: float = 1e-4
    times_scalar_path: bool = False


def graph_file(name: str) -> str:
    return (BENCH / name).read_text()


def photo(height: int = 1080, width: int = 1920) -> Array:
    """Smooth shapes under grain, as in a photograph."""
    shapes = cv2.resize(uniform(height // 40, width // 40, 3, low=20, high=235), (width, height))
    return aligned((shapes + 15 * uniform(height, width, 3)).astype(np.uint8))


def onnxruntime(text: str) -> Peer:
    model = onnx_parser.parse_model('<ir_version: 9, opset_import: ["": 20]> bench ' + text)
    return lambda runners, inputs, outputs: runners.onnxruntime(model.SerializeToString(), inputs, outputs)


def by_hand(name: str) -> Peer:
    return lambda runners, inputs, outputs: runners.by_hand(name, inputs, outputs)


def chain(count: int) -> Workload:
    inputs = {name: uniform(count, low=0, seed=seed) for seed, name in enumerate("abc")}
    model = """(float[N] a, float[N] b, float[N] c) => (float[N] y)
        <float half = {0.5}, float low = {0}, float high = {1}> {
        product = Mul(a, b)  total = Add(product, c)  scaled = Mul(total, half)
        difference = Sub(a, b)  distance = Abs(difference)  root = Sqrt(distance)
        gap = Sub(scaled, root)  clipped = Clip(gap, low, high)  y = Mul(clipped, c) }"""
    return Workload(f"Elementwise chain, {count:,} floats", graph_file("graphs/chain.yaml"), inputs,
                    {"y": inputs["a"]}, {"ONNX Runtime": onnxruntime(model), "hand-fused C": by_hand("chain")})


def tone_map() -> Workload:
    scales = ", ".join(f"{scale / 255:.10f}" for scale in (1.3, 1.1, 0.9))
    model = f"""(uint8[H, W, 3] image) => (uint8[H, W, 3] y)
        <float[3] scale = {{{scales}}}, float[3, 1] luma = {{0.2126, 0.7152, 0.0722}}, float one = {{1}},
         float level = {{{1 / 255:.10f}}}, uint8 zero = {{0}}> {{
        x = Cast<to = 1>(image)  exposed = Mul(x, scale)  luminance = MatMul(exposed, luma)
        divisor = Add(luminance, one)  mapped = Div(exposed, divisor)  root = Sqrt(mapped)
        y = QuantizeLinear(root, level, zero) }}"""
    image = photo()
    return Workload("Tone map, 1080p", graph_file("graphs/tone_map.yaml"), {"image": image}, {"y": image},
                    {"ONNX Runtime": onnxruntime(model), "hand-fused C": by_hand("tone_map")}, 1)


def unsharp(height: int = 1080, width: int = 1920) -> Workload:
    def opencv(_: Runners, inputs: Arrays, outputs: Arrays) -> Timer:
        image, soft = inputs["image"], aligned(inputs["image"])
        return looped(lambda: cv2.addWeighted(image, 2.5, cv2.GaussianBlur(image, (13, 13), 2, dst=soft),
                                              -1.5, 0, dst=outputs["sharp"]))

    image = photo(height, width)
    return Workload("Unsharp mask, 1080p", graph_file("../examples/unsharp.yaml"), {"image": image},
                    {"sharp": image}, {"OpenCV": opencv}, 2, times_scalar_path=True)


def edges() -> Workload:
    def opencv(_: Runners, inputs: Arrays, outputs: Arrays) -> Timer:
        grey, soft = aligned(outputs["y"]), aligned(outputs["y"])
        dx, dy, length = (aligned(grey.astype(np.float32)) for _ in range(3))

        def once() -> None:
            cv2.GaussianBlur(cv2.cvtColor(inputs["image"], cv2.COLOR_RGB2GRAY, dst=grey), (7, 7), 1, dst=soft)
            cv2.magnitude(cv2.Sobel(soft, cv2.CV_32F, 1, 0, dst=dx), cv2.Sobel(soft, cv2.CV_32F, 0, 1, dst=dy),
                          length)
            cv2.convertScaleAbs(length, outputs["y"])

        return looped(once)

    # OpenCV's fast grey has Rec. 601's weights, which agree with Rec. 709's on a grey picture. It
    # rounds to 8 bits twice before Sobel multiplies the error by up to 8.
    image = aligned(np.repeat(photo()[..., :1], 3, axis=2))
    return Workload("Edges, 1080p", graph_file("graphs/edges.yaml"), {"image": image}, {"y": image[..., 0]},
                    {"OpenCV": opencv}, 8)


def rotation() -> Workload:
    def opencv(_: Runners, inputs: Arrays, outputs: Arrays) -> Timer:
        return looped(lambda: cv2.rotate(inputs["image"], cv2.ROTATE_90_CLOCKWISE, dst=outputs["y"]))

    graph = "inputs: {image: {type: u8}}\noutputs: {y: 'transpose(image, [1, 0, 2])[:, ::-1]'}\n"
    return Workload("Quarter turn, 1080p", graph, {"image": photo()}, {"y": photo(1920, 1080)}, {"OpenCV": opencv}, 0)


def particles(count: int = 100_000) -> Workload:
    def luajit(runners: Runners, inputs: Arrays, outputs: Arrays) -> Timer:
        state = Path(runners.enter_context(tempfile.TemporaryDirectory()), "state")
        np.stack(list(inputs.values())).tofile(state)
        timer = runners.script(["luajit", BENCH / "particles_luajit.lua", state, count])
        timer(1)
        for output, result in zip(outputs.values(), np.fromfile(state, np.float32).reshape(2, count, 3)):
            output[...] = result
        return timer

    inputs = {"position": uniform(count, 3, low=0, high=10), "velocity": uniform(count, 3, low=-10, high=10, seed=1)}
    return Workload(f"{count:,} particles", graph_file("graphs/particles.yaml"), inputs,
                    {f"next_{name}": array for name, array in inputs.items()}, {"LuaJIT": luajit})


def one_node(title: str, expression: str, node: str, inputs: Arrays, *result: int) -> Workload:
    graph = f"inputs: {{{', '.join(f'{name}: {{type: f32}}' for name in inputs)}}}\n" \
            f"nodes:\n  y: {expression}\noutputs: [y]\n"
    declared = ", ".join(f"float{list(array.shape)} {name}" for name, array in inputs.items())
    model = f"({declared}) => (float{list(result)} y) <int64[1] first = {{0}}, int64[1] last = {{1}}> {{ y = {node} }}"
    return Workload(title, graph, inputs, {"y": uniform(*result)}, {"ONNX Runtime": onnxruntime(model)})


def matrix(**more: Array) -> Arrays:
    return {"x": uniform(512, 768, low=-4, high=4), **more}


WORKLOADS: dict[str, Callable[[], Workload]] = {
    "chain": lambda: chain(1 << 20),
    "small-chain": lambda: chain(4096),
    "tone-map": tone_map,
    "unsharp": unsharp,
    "edges": edges,
    "rotation": rotation,
    "particles": particles,
    "softmax": lambda: one_node("Softmax, 512 x 768", "softmax(x)", "Softmax(x)", matrix(), 512, 768),
    "layer-norm": lambda: one_node("Layer norm, 512 x 768", "layer_normalization(x, scale, bias)",
                                   "LayerNormalization(x, scale, bias)",
                                   matrix(scale=uniform(768), bias=uniform(768, seed=1)), 512, 768),
    "row-sums": lambda: one_node("Sums of rows, 512 x 768", "sum(x, 1)", "ReduceSum<keepdims = 0>(x, last)",
                                 matrix(), 512),
    "column-sums": lambda: one_node("Sums of columns, 512 x 768", "sum(x, 0)",
                                    "ReduceSum<keepdims = 0>(x, first)", matrix(), 768),
    "transpose": lambda: one_node("Transpose, 2048 x 2048", "transpose(x)", "Transpose(x)",
                                  {"x": uniform(2048, 2048)}, 2048, 2048),
}
