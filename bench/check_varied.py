"""Checks networks that are drawn at random: agreement with ONNX Runtime, speed beside it, and equal
bits for every instruction set, thread count, JIT setting, batch and range of batches. A failure
leaves its model and inputs under build/bench-models/varied."""
import argparse
import ctypes
import multiprocessing
import sys
from pathlib import Path
from typing import Any

import numpy as np
from compare_models import heading, row
from model_workloads import MODELS
from runners import HAS_ONNXRUNTIME, Array, Arrays, Runners, Spec, aligned, blank, machine, native, relative_error
from timing import duration, medians
from varied_networks import FAMILIES, varied

FOLDER = MODELS / "varied"
TOLERANCE = 1e-4
QUANTIZED_TOLERANCE = 0.04  # a tie may round the other way, and later layers pass that on


def empty_output(model: Path, inputs: Arrays) -> Arrays:
    spec = Spec()
    with Runners() as runners:
        native("neap_bench", "neap_runner_output_specs")(runners.open_neap(model, inputs, {}), ctypes.byref(spec))
    return {"y": aligned(np.zeros(spec.shape[:spec.rank], np.float32))}


def bits(model: Path, inputs: Arrays, **options: Any) -> Array:
    outputs = empty_output(model, inputs)
    with Runners() as runners:
        runner = runners.open_neap(model, inputs, outputs, **options)
        runners.repeating("neap_runner_repeat", runner)(1)
        if "most_batch" in options and native("neap_bench", "neap_runner_allocations", ctypes.c_uint64)(runner):
            sys.exit(f"{model.stem} allocated within a prepared range")
    return outputs["y"].view(np.uint32)


def changes_of_bits(model: Path, inputs: Arrays) -> list[str]:
    settings: dict[str, dict[str, object]] = {"JIT off": {"jit": False}}
    settings |= {f"{count} threads": {"threads": count} for count in (2, 5)}
    settings |= {isa: {"isa": isa.encode()} for isa in machine()["isas"][:-1]}
    usual = bits(model, inputs)
    settings["a range of batches"] = {"most_batch": len(usual) + 11, "threads": 2}
    causes = [name for name, options in settings.items() if not np.array_equal(bits(model, inputs, **options), usual)]
    last_row = {name: aligned(array[-1:]) for name, array in inputs.items()}
    if len(usual) > 1 and not np.array_equal(bits(model, last_row), usual[-1:]):
        causes.append("a batch of 1")
    return [f"other bits with {cause}" for cause in causes]


def check(family: str, seed: int, args: argparse.Namespace) -> None:
    """Ends its process, with the number of problems as the status."""
    contents, inputs = varied(family, seed)
    model = FOLDER / f"{family}-{seed}.onnx"
    model.write_bytes(contents)
    files = [model]
    for name, array in inputs.items():
        files.append(model.with_suffix(f".{name}.npy"))
        np.save(files[-1], array)
    own = empty_output(model, inputs)
    expected = blank(own)
    with Runners(args.threads) as runners:
        timers = {"Neap": runners.neap(model, inputs, own), "peer": runners.onnxruntime(model, inputs, expected)}
        for timer in timers.values():
            timer(1)
        times = medians(timers, args.rounds) if args.rounds else {}
    error = relative_error(own, expected)
    problems = [] if args.only_peer else changes_of_bits(model, inputs)
    if not error <= (QUANTIZED_TOLERANCE if family == "quantized" else TOLERANCE):
        problems.append("disagrees")
    row(model.stem, len(own["y"]), duration(times["Neap"]) if times else "",
        f"{times['peer'] / times['Neap']:.2f}x" if times else "", f"{error:.1g}", "; ".join(problems))
    for file in [] if problems or args.keep else files:
        file.unlink()
    sys.exit(len(problems))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run varied", description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=f"any of: {' '.join(FAMILIES)}; all by default")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=3, help="networks per family")
    parser.add_argument("--rounds", type=int, default=5, help="turns per contender; 0 times nothing")
    parser.add_argument("--threads", type=int, default=1, help="for the comparison with ONNX Runtime")
    parser.add_argument("--only-peer", action="store_true", help="do not compare bits")
    parser.add_argument("--keep", action="store_true", help="leave the files of those that pass, too")
    parser.add_argument("--no-build", action="store_true", help="neither install nor build first")
    args = parser.parse_intermixed_args()
    if unknown := set(args.families) - set(FAMILIES):
        parser.error(f"no such family: {' '.join(sorted(unknown))}")
    if min(args.seed, args.rounds) < 0 or min(args.count, args.threads) < 1:
        parser.error("--seed and --rounds must be at least 0, and --count and --threads at least 1")
    if not HAS_ONNXRUNTIME:
        parser.error("this needs ONNX Runtime")
    return args


def main() -> int:
    args = parse_arguments()
    FOLDER.mkdir(parents=True, exist_ok=True)
    heading("Network", "Batch", "Neap", "Speed beside ONNX Runtime", "Difference", "Problems")
    sys.stdout.flush()
    statuses = []
    for family in args.families or FAMILIES:
        for seed in range(args.seed, args.seed + args.count):
            process = multiprocessing.get_context("fork").Process(target=check, args=(family, seed, args))
            process.start()
            process.join()
            if process.exitcode:
                print(f"{family}-{seed} failed with status {process.exitcode}", file=sys.stderr)
            statuses.append(process.exitcode)
    print(f"\n{statuses.count(0)} passed, {len(statuses) - statuses.count(0)} failed")
    return any(statuses)


if __name__ == "__main__":
    sys.exit(main())
