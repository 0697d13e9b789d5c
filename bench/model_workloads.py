"""The workloads that are ONNX files, in groups. Seeded models are written once, under build/."""
import importlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import networks
import numpy as np
from model_builder import Builder
from runners import BENCH, BUILD, Array, Arrays, aligned, uniform

MODELS = BUILD / "bench-models"
PUBLISHED = Path(os.environ.get("NEAP_TEST_DATA", BENCH.parent.parent / "shared")) / "models"
PRODUCT_SHAPES = {"64": (64, 64, 64), "256": (256, 256, 256), "1024": (1024, 1024, 1024),
                  "odd": (333, 517, 129), "row": (1, 1024, 1024)}


@dataclass
class Model:
    title: str
    path: Path
    inputs: Arrays
    outputs: Arrays
    second_factor: Array | None = None  # makes it a product, which oneDNN runs too
    tolerance: float = 1e-4
    may_saturate: bool = False  # in the peers; `outputs` then holds the exact result


def seeded(name: str, make: Callable[[], bytes]) -> Path:
    path = MODELS / f"{name}.onnx"
    sources = [BENCH / file for file in ("model_builder.py", "model_workloads.py", "networks.py")]
    if not path.exists() or path.stat().st_mtime < max(source.stat().st_mtime for source in sources):
        MODELS.mkdir(exist_ok=True)
        unfinished = path.with_suffix(".part")
        unfinished.write_bytes(make())
        unfinished.replace(path)
    return path


def product(name: str, title: str, a: Array, b: Array, is_constant: bool = True) -> Model:
    is_float = a.dtype == np.float32
    result = np.float32 if is_float else np.int32

    def make() -> bytes:
        net = Builder()
        factors = (net.input("a", a.shape, a.dtype.type),
                   net.constant(b, b.dtype.type) if is_constant else net.input("b", b.shape, b.dtype.type))
        return net.model({"y": net.node("MatMul" if is_float else "MatMulInteger", *factors)}, result)

    exact = (a.astype(np.float64) @ b.astype(np.float64)).astype(result)
    return Model(f"{title}, {a.shape[0]} x {a.shape[1]} x {b.shape[1]}", seeded(name, make),
                 {"a": a} if is_constant else {"a": a, "b": b}, {"y": exact}, b,
                 1e-4 if is_float else 0, may_saturate=not is_float)


def float_product(name: str, rows: int, depth: int, columns: int, is_constant: bool = True) -> Model:
    return product(name, "`f32` product" + ("" if is_constant else " of two inputs"),
                   uniform(rows, depth), uniform(depth, columns, seed=1), is_constant)


def integer_product(bits: int, name: str, rows: int, depth: int, columns: int) -> Model:
    """Without VNNI the peers add pairs of products in 16 bits, which is exact only for 7-bit weights."""
    random, limit = np.random.default_rng(0), 1 << (bits - 1)
    return product(name, f"Int8 product, {bits}-bit weights", aligned(random.integers(0, 256, (rows, depth), np.uint8)),
                   aligned(random.integers(-limit, limit, (depth, columns), np.int8)))


def products(group: str, make: Callable[..., Model]) -> dict[str, Callable[[], Model]]:
    return {f"{group}-{name}": partial(make, f"{group}-{name}", *shape) for name, shape in PRODUCT_SHAPES.items()}


def network(title: str, make: Callable[[], bytes], x: tuple[int, ...], y: tuple[int, ...]) -> Callable[[], Model]:
    return lambda: Model(title, seeded(make.__name__, make), {"x": uniform(*x)}, {"y": np.empty(y, np.float32)})


def published(title: str, name: str) -> Model:
    with np.load(PUBLISHED / f"{name}.npz") as arrays:
        inputs, outputs = ({key.removeprefix(side): aligned(arrays[key]) for key in arrays if key.startswith(side)}
                           for side in ("in:", "out:"))
    return Model(title, PUBLISHED / f"{name}.onnx", inputs, outputs)


def minilm(title: str, file: str, tolerance: float) -> Model:
    path = importlib.import_module("huggingface_hub").hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{file}")
    mask = (np.arange(128, dtype=np.int64) < 100).astype(np.int64)[None]
    tokens = np.random.default_rng(0).integers(1000, 30000, mask.shape) * mask
    inputs = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": np.zeros_like(mask)}
    return Model(f"{title}, 128 tokens", Path(path), {name: aligned(array) for name, array in inputs.items()},
                 {"last_hidden_state": np.empty((1, 128, 384), np.float32)}, tolerance=tolerance)


IMAGE = (1, 3, 224, 224)
GROUPS: dict[str, dict[str, Callable[[], Model]]] = {
    "f32": products("f32", float_product),
    "f32-inputs": {f"f32-inputs-{name}": partial(float_product, f"f32-inputs-{name}", *PRODUCT_SHAPES[name], False)
                   for name in ("256", "row")},
    "int8": products("int8", partial(integer_product, 8)),
    "int7": products("int7", partial(integer_product, 7)),
    "policy": {f"policy-{rows}": network(f"Policy network, {rows} x 64", networks.policy, (rows, 64), (rows, 8))
               for rows in (1, 256)},
    "networks": {
        "resnet": network("ResNet-18", networks.resnet18, IMAGE, (1, 1000)),
        "mobilenet": network("MobileNetV2", networks.mobilenet_v2, IMAGE, (1, 1000)),
        "upscaler": network("Upscaler, 270 x 480", networks.upscaler, (1, 3, 270, 480), (1, 3, 540, 960)),
        "encoder": network("Encoder, 128 tokens", networks.encoder, (1, 128, 384), (1, 128, 384)),
    },
    "published": {
        "lander": partial(published, "Lander policy", "lander-policy"),
        "faces": partial(published, "Face detector", "face-detector"),
        "denoiser": partial(published, "Speech denoiser", "speech-denoiser"),
    },
    "pretrained": {
        "minilm": partial(minilm, "all-MiniLM-L6-v2", "model.onnx", 1e-4),
        # A last bit can move a value to the next of 256 levels, and later layers pass that on.
        "minilm-int8": partial(minilm, "all-MiniLM-L6-v2 in int8", "model_quantized.onnx", 0.2),
    },
}
