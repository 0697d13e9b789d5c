"""Neap and its peers as timers. The structures mirror native/runners.h."""
import contextlib
import ctypes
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
HAS_ONNXRUNTIME = (BUILD / "lib" / "libneap_bench_onnxruntime.so").exists()
TYPES = {"uint8": 2, "float32": 10}


class NativeArray(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("data", ctypes.c_void_p), ("type", ctypes.c_int),
                ("rank", ctypes.c_int), ("shape", ctypes.c_int64 * 8)]


class Job(ctypes.Structure):
    _fields_ = [("graph", ctypes.c_char_p), ("graph_bytes", ctypes.c_size_t),
                ("arrays", NativeArray * 8), ("inputs", ctypes.c_int), ("outputs", ctypes.c_int),
                ("threads", ctypes.c_int), ("isa", ctypes.c_char_p), ("jit", ctypes.c_bool)]


def aligned(values: Array) -> Array:
    """A copy that starts on a cache line, as each engine's own tensors do."""
    memory = np.empty(values.nbytes + 64, np.uint8)
    start = -memory.ctypes.data % 64
    copy: Array = memory[start:start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


def native(library: str, function: str, result: Any = None) -> Any:
    found = getattr(ctypes.CDLL(str(BUILD / "lib" / f"lib{library}.so")), function)
    found.restype = result
    return found


class Runners(contextlib.ExitStack):
    """Makes timers, and keeps what they use until it is closed."""

    def job(self, graph: bytes, inputs: Arrays, outputs: Arrays) -> Job:
        job = Job(graph, len(graph), inputs=len(inputs), outputs=len(outputs), threads=1, jit=True)
        for i, (name, array) in enumerate([*inputs.items(), *outputs.items()]):
            job.arrays[i] = NativeArray(name.encode(), array.ctypes.data, TYPES[array.dtype.name],
                                        array.ndim, (ctypes.c_int64 * 8)(*array.shape))
        self.callback(lambda: (job, inputs, outputs))
        return job

    def open(self, library: str, kind: str, job: Job) -> ctypes.c_void_p:
        runner = ctypes.c_void_p(native(library, f"{kind}_create", ctypes.c_void_p)(ctypes.byref(job)))
        self.callback(native(library, f"{kind}_free"), runner)
        return runner

    def open_neap(self, graph: str, inputs: Arrays, outputs: Arrays, **options: Any) -> ctypes.c_void_p:
        job = self.job(graph.encode(), inputs, outputs)
        for name, value in options.items():
            setattr(job, name, value)
        return self.open("neap_bench", "neap_runner", job)

    @staticmethod
    def repeating(function: str, subject: object, library: str = "neap_bench") -> Timer:
        repeat = native(library, function)
        return timed(lambda count: repeat(subject, ctypes.c_int64(count)))

    def neap(self, graph: str, inputs: Arrays, outputs: Arrays, **options: Any) -> Timer:
        return self.repeating("neap_runner_repeat", self.open_neap(graph, inputs, outputs, **options))

    def onnxruntime(self, model: bytes, inputs: Arrays, outputs: Arrays) -> Timer:
        library = "neap_bench_onnxruntime"
        runner = self.open(library, "onnxruntime_runner", self.job(model, inputs, outputs))
        return self.repeating("onnxruntime_runner_repeat", runner, library)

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
