"""Neap and its peers as timers. The structures mirror native/runners.h."""
import contextlib
import ctypes
import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from timing import Timer, timed

Array = npt.NDArray[Any]
Arrays = Mapping[str, Array]

BENCH = Path(__file__).resolve().parent
BUILD = BENCH.parent / "build"
NEAP = BUILD / "bin" / "neap"
HAS_ONNXRUNTIME = (BUILD / "lib" / "libneap_bench_onnxruntime.so").exists()
HAS_ONEDNN = (BUILD / "lib" / "libneap_bench_onednn.so").exists()
LIBRARIES = {"neap": "neap_bench", "onnxruntime": "neap_bench_onnxruntime", "onednn": "neap_bench_onednn"}
TYPES = {"bool": 1, "uint8": 2, "int8": 3, "int32": 7, "int64": 8, "float32": 10}


class Spec(ctypes.Structure):
    _fields_ = [("type", ctypes.c_int), ("rank", ctypes.c_int), ("shape", ctypes.c_int64 * 8)]


class NativeArray(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("data", ctypes.c_void_p), ("spec", Spec)]


class Job(ctypes.Structure):
    _fields_ = [("graph", ctypes.c_char_p), ("graph_bytes", ctypes.c_size_t), ("path", ctypes.c_char_p),
                ("arrays", NativeArray * 16), ("inputs", ctypes.c_int), ("outputs", ctypes.c_int),
                ("threads", ctypes.c_int), ("isa", ctypes.c_char_p), ("jit", ctypes.c_bool),
                ("most_batch", ctypes.c_int64), ("has_constant_factor", ctypes.c_bool)]


def aligned(values: Array) -> Array:
    """A copy that starts on a cache line, as each engine's own tensors do."""
    memory = np.empty(values.nbytes + 64, np.uint8)
    start = -memory.ctypes.data % 64
    copy: Array = memory[start:start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


def blank(outputs: Arrays) -> Arrays:
    return {name: aligned(np.zeros_like(array)) for name, array in outputs.items()}


def uniform(*shape: int, low: float = -1, high: float = 1, seed: int = 0) -> Array:
    return aligned(np.random.default_rng(seed).uniform(low, high, shape).astype(np.float32))


def relative_error(got: Arrays, expected: Arrays) -> float:
    """The largest difference, as a share of the largest expected value of its output. NaN is passed on."""
    return float(np.max([np.abs(got[name].astype(np.float64) - array).max() / (np.abs(array).max() or 1)
                         for name, array in expected.items()]))


def machine() -> Any:
    return json.loads(subprocess.check_output([NEAP, "info", "--json"]))


def native(library: str, function: str, result: Any = None) -> Any:
    found = getattr(ctypes.CDLL(str(BUILD / "lib" / f"lib{library}.so")), function)
    found.restype = result
    return found


def first_result(engine: str, model: Path, inputs: Arrays, outputs: Arrays, threads: int) -> list[float]:
    """What native/first_result.c prints."""
    words: list[object] = [BUILD / "bin" / "neap_bench_first_result", BUILD / "lib" / f"lib{LIBRARIES[engine]}.so",
                           engine, model, threads, len(inputs)]
    for name, array in [*inputs.items(), *outputs.items()]:
        words += [name, TYPES[array.dtype.name], array.ndim, *array.shape]
    printed = subprocess.check_output([str(word) for word in words], env={**os.environ, "LD_PRELOAD": ""})
    return [float(figure) for figure in printed.split()]


class Runners(contextlib.ExitStack):
    """Makes timers, and keeps what they use until it is closed."""

    def __init__(self, threads: int = 1) -> None:
        super().__init__()
        self.threads = threads

    def job(self, graph: bytes | Path, inputs: Arrays, outputs: Arrays, **options: Any) -> Job:
        source: dict[str, Any] = (
            {"path": bytes(graph)} if isinstance(graph, Path) else {"graph": graph, "graph_bytes": len(graph)})
        settings = {"threads": self.threads, "jit": True, **source, **options}
        job = Job(inputs=len(inputs), outputs=len(outputs), **settings)
        for i, (name, array) in enumerate([*inputs.items(), *outputs.items()]):
            job.arrays[i] = NativeArray(name.encode(), array.ctypes.data,
                                        Spec(TYPES[array.dtype.name], array.ndim, (ctypes.c_int64 * 8)(*array.shape)))
        self.callback(lambda: (job, inputs, outputs))
        return job

    def open(self, engine: str, job: Job) -> ctypes.c_void_p:
        library = LIBRARIES[engine]
        runner = ctypes.c_void_p(native(library, f"{engine}_runner_create", ctypes.c_void_p)(ctypes.byref(job)))
        self.callback(native(library, f"{engine}_runner_free"), runner)
        return runner

    def open_neap(self, graph: str | Path, inputs: Arrays, outputs: Arrays, **options: Any) -> ctypes.c_void_p:
        source: bytes | Path = graph.encode() if isinstance(graph, str) else graph
        return self.open("neap", self.job(source, inputs, outputs, **options))

    @staticmethod
    def repeating(function: str, subject: object, library: str = "neap_bench") -> Timer:
        repeat = native(library, function)
        return timed(lambda count: repeat(subject, ctypes.c_int64(count)))

    def neap(self, graph: str | Path, inputs: Arrays, outputs: Arrays, **options: Any) -> Timer:
        return self.repeating("neap_runner_repeat", self.open_neap(graph, inputs, outputs, **options))

    def peer(self, engine: str, job: Job) -> Timer:
        return self.repeating(f"{engine}_runner_repeat", self.open(engine, job), LIBRARIES[engine])

    def onnxruntime(self, model: bytes | Path, inputs: Arrays, outputs: Arrays) -> Timer:
        return self.peer("onnxruntime", self.job(model, inputs, outputs))

    def onednn(self, inputs: Arrays, second_factor: Array, outputs: Arrays) -> Timer:
        native(LIBRARIES["onednn"], "omp_set_num_threads")(self.threads)
        return self.peer("onednn", self.job(b"", {**inputs, "b": second_factor}, outputs,
                                            has_constant_factor="b" not in inputs))

    def by_hand(self, name: str, inputs: Arrays, outputs: Arrays) -> Timer:
        return self.repeating(f"{name}_by_hand", ctypes.byref(self.job(b"", inputs, outputs)))

    def script(self, command: Sequence[object]) -> Timer:
        """A program that reads a count per line, and answers with the seconds that it took."""
        process = self.enter_context(subprocess.Popen(
            [str(word) for word in command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        questions, answers = process.stdin, process.stdout

        def timer(count: int) -> float:
            assert questions and answers
            print(count, file=questions, flush=True)
            return float(answers.readline())

        return timer
