"""Times Neap beside its peers, and prints Markdown tables. bench/run sets it up and calls it."""
import argparse
import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from compare_models import compare_first_results, compare_groups, heading
from model_workloads import GROUPS, PUBLISHED, Model
from runners import (BENCH, HAS_ONEDNN, HAS_ONNXRUNTIME, LIBRARIES, NEAP, Arrays, Runners, blank, machine, native,
                     uniform)
from timing import Timer, duration, looped, medians
from workloads import WORKLOADS, Workload, cv2, unsharp

ONE_NODE = "inputs: {x: {type: f32, shape: [4]}}\nnodes: {y: x + 1}\noutputs: [y]\n"


def check_agreement(name: str, timer: Timer, got: Arrays, expected: Arrays, tolerance: float) -> None:
    timer(1)
    for output, array in expected.items():
        error = np.abs(got[output].astype(np.float64) - array).max()
        if not error <= tolerance * (1 if array.dtype == np.uint8 else max(1, np.abs(array).max())):
            raise SystemExit(f"{name} differs from Neap by {error} in {output}")


def compare(work: Workload, rounds: int) -> str:
    variants: dict[str, dict[str, object]] = {"JIT off": {"jit": False}, "2 threads": {"threads": 2}}
    if not HAS_ONNXRUNTIME:
        work.peers.pop("ONNX Runtime", None)
    if work.times_scalar_path:
        variants["Neap's scalar path"] = {"isa": b"scalar"}
    with Runners() as runners:
        expected = blank(work.outputs)
        timers = {"Neap": runners.neap(work.graph, work.inputs, expected)}
        timers["Neap"](1)
        for name in [*variants, *work.peers]:
            outputs = blank(work.outputs)
            if name in variants:
                timers[name] = runners.neap(work.graph, work.inputs, outputs, **variants[name])
            else:
                timers[name] = work.peers[name](runners, work.inputs, outputs)
            check_agreement(name, timers[name], outputs, expected, 0 if name in variants else work.tolerance)
        times = medians(timers, rounds)
    own, interpreted, shared = (times.pop(name) for name in ("Neap", "JIT off", "2 threads"))
    peers = "; ".join(f"**{time / own:.3g}x** {name} ({duration(time)})" for name, time in reversed(times.items()))
    return f"| {work.title} | {duration(own)} | {peers} | {interpreted / own:.2f} | {own / shared:.2f}x |"


def chain_of_nodes(count: int) -> str:
    steps = ("n{} * 0.5", "n{} + x", "abs(n{})")
    nodes = "".join(f"  n{i + 1}: {steps[i % 3].format(i)}\n" for i in range(count))
    return f"inputs: {{x: {{type: f32, shape: [4]}}}}\nnodes:\n  n0: -x\n{nodes}outputs: [n{count}]\n"


def fixed_costs(rounds: int) -> list[str]:
    tiny, large = {"x": uniform(4)}, {"x": uniform(2048, 2048)}
    mask = unsharp()
    with Runners() as runners:
        planned = runners.open_neap(mask.graph, mask.inputs, blank(mask.outputs))
        times = medians({
            "A warm run of one node, from C": runners.neap(ONE_NODE, tiny, blank(tiny)),
            "The same from Lua": runners.script([NEAP, "run", BENCH / "overhead.lua", "pipeline"]),
            "An immediate `a + b` in Lua": runners.script([NEAP, "run", BENCH / "overhead.lua", "immediate"]),
            "Planning the unsharp mask, with the JIT": runners.repeating("neap_runner_plan", planned),
            "Limit: `memcpy` of 4 MiB": runners.by_hand("copy", {"x": large["x"][:512]}, blank(large)),
            "Limit: `memcpy` of 16 MiB": runners.by_hand("copy", large, blank(large)),
            "Limit: a million `f32` FMAs": runners.by_hand("multiply_add", large, blank(large)),
        }, rounds)
    return [f"| {name} | {duration(time)} |" for name, time in times.items()]


def arena(height: int, width: int) -> str:
    mask = unsharp(height, width)
    with Runners() as runners:
        runner = runners.open_neap(mask.graph, mask.inputs, blank(mask.outputs))
        runners.repeating("neap_runner_repeat", runner)(1)
        size = native("neap_bench", "neap_runner_arena_bytes", ctypes.c_uint64)(runner)
    return f"| The unsharp mask's arena, {width} x {height} | {size / 1024:.0f} KiB |"


def growth(folder: Path) -> str:
    """Each load has a process of its own, so that the short chain does not find its memory warm."""
    def load_and_plan(nodes: int) -> Timer:
        graph = folder / f"{nodes}.yaml"
        graph.write_text(chain_of_nodes(nodes))
        return looped(lambda: subprocess.run([NEAP, "check", graph], check=True, capture_output=True))

    times = medians({"short": load_and_plan(10_000), "long": load_and_plan(100_000)}, 9)
    return (f"| `neap check` on chains of 10,000 and 100,000 nodes | {duration(times['short'])} and "
            f"{duration(times['long'])}: {times['long'] / times['short']:.1f} times as long |")


def print_costs(rounds: int) -> None:
    sizes = [arena(1080, 1920), arena(4320, 1920), arena(1080, 3840)]
    with tempfile.TemporaryDirectory() as folder:
        sizes.append(growth(Path(folder)))
    heading("Cost", "Measured")
    print(*fixed_costs(rounds), *sizes, sep="\n")


def print_machine() -> None:
    def version(engine: str, is_present: bool) -> str:
        if not is_present:
            return "absent"
        return str(native(LIBRARIES[engine], f"{engine}_runner_version", ctypes.c_char_p)().decode())

    info = machine()
    print(f"{info['cpu']}, {info['isa']}; ONNX Runtime {version('onnxruntime', HAS_ONNXRUNTIME)}, "
          f"oneDNN {version('onednn', HAS_ONEDNN)}, OpenCV {cv2.__version__}")


def chosen_models(names: set[str]) -> dict[str, list[Model]]:
    groups = {}
    for group, members in GROUPS.items():
        makers = [make for name, make in members.items() if names & {name, group}]
        if makers and group == "published" and not PUBLISHED.is_dir():
            print(f"The published models are left out: there is no {PUBLISHED}. Set NEAP_TEST_DATA.")
        elif makers:
            groups[group] = [make() for make in makers]
    return groups


def parse_arguments() -> argparse.Namespace:
    groups: dict[str, list[str]] = {"maps": [*WORKLOADS], "costs": [], **{name: [*GROUPS[name]] for name in GROUPS}}
    parser = argparse.ArgumentParser(
        prog="bench/run", description="Times Neap beside its peers.", formatter_class=argparse.RawTextHelpFormatter,
        epilog="groups, and their workloads:\n" + "\n".join(f"  {name:12}{' '.join(groups[name])}" for name in groups))
    parser.add_argument("names", nargs="*", metavar="NAME", help="a workload or group; by default, all but pretrained")
    parser.add_argument("--no-build", action="store_true", help="neither install nor build first")
    parser.add_argument("--rounds", type=int, default=21, help="turns per contender; 0 only checks the ONNX files")
    parser.add_argument("--threads", type=int, help="for the ONNX files; by default 1, and for networks 2 as well")
    parser.add_argument("--first-result", action="store_true",
                        help="measure loading the ONNX files and peak memory, instead of warm runs")
    args = parser.parse_intermixed_args()
    if unknown := set(args.names).difference(groups, *groups.values()):
        parser.error(f"no such workload: {' '.join(sorted(unknown))}")
    if args.rounds < 0 or (args.threads is not None and args.threads < 1):
        parser.error("--rounds must be at least 0, and --threads at least 1")
    return args


def main() -> None:
    args = parse_arguments()
    names = set(args.names or {"maps", "costs", *GROUPS} - {"pretrained"})
    cv2.setNumThreads(1)
    print_machine()
    maps = [make for name, make in WORKLOADS.items() if names & {name, "maps"}]
    models = chosen_models(names)
    if models and not args.first_result:
        compare_groups(models, args.threads, args.rounds)
    if not args.rounds:
        return
    if args.first_result or not args.names:
        loaded = [model for group in models.values() for model in group if args.names or model.second_factor is None]
        compare_first_results(loaded, args.threads or 1, min(args.rounds, 9))
    if maps and not args.first_result:
        heading("Workload", "Neap", "Speed beside each peer", "Time with the JIT off", "Speed on 2 threads")
        for make in maps:
            print(compare(make(), args.rounds), flush=True)
    if "costs" in names and not args.first_result:
        print_costs(args.rounds)


if __name__ == "__main__":
    main()
