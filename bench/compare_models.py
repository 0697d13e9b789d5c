"""Times ONNX files in Neap, ONNX Runtime and oneDNN, and prints Markdown tables."""
import statistics
from collections.abc import Iterable, Mapping, Sequence

from model_workloads import Model
from runners import HAS_ONEDNN, HAS_ONNXRUNTIME, Runners, blank, first_result, relative_error
from timing import duration, medians

PEERS = ("ONNX Runtime", "oneDNN")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def compare(model: Model, threads: int, rounds: int) -> dict[str, float]:
    """Prints a row, and returns Neap's speed beside each peer. With no rounds, it only checks agreement."""
    outputs = {name: blank(model.outputs) for name in ("Neap", *PEERS)}
    with Runners(threads) as runners:
        timers = {"Neap": runners.neap(model.path, model.inputs, outputs["Neap"])}
        if HAS_ONNXRUNTIME:
            timers["ONNX Runtime"] = runners.onnxruntime(model.path, model.inputs, outputs["ONNX Runtime"])
        if HAS_ONEDNN and model.second_factor is not None:
            timers["oneDNN"] = runners.onednn(model.inputs, model.second_factor, outputs["oneDNN"])
        for timer in timers.values():
            timer(1)
        reference = model.outputs
        if model.second_factor is None:
            reference = outputs["ONNX Runtime" if HAS_ONNXRUNTIME else "Neap"]
        errors = {name: relative_error(outputs[name], reference) for name in timers}
        for name, error in errors.items():
            if not error <= model.tolerance and (name == "Neap" or not model.may_saturate):
                raise SystemExit(f"{model.title}: {name} is off by {error:.2g} of the largest expected value")
        times = medians(timers, rounds) if rounds else {}
    speeds = {name: times[name] / times["Neap"] for name in PEERS if name in times}
    row(model.title, threads, duration(times["Neap"]) if times else "",
        *(f"**{speeds[name]:.2f}x** ({duration(times[name])}{', inexact' if errors[name] > model.tolerance else ''})"
          if name in speeds else "" for name in PEERS),
        f"{errors['Neap']:.1g}" if HAS_ONNXRUNTIME or reference is model.outputs else "")
    return speeds


def compare_group(models: Sequence[Model], threads: int, rounds: int) -> None:
    speeds = [compare(model, threads, rounds) for model in models]
    if len(models) > 2 and speeds[0]:
        row("Geometric mean", threads, "",
            *(f"**{statistics.geometric_mean(each[name] for each in speeds):.2f}x**" if name in speeds[0] else ""
              for name in PEERS), "")


def compare_groups(groups: Mapping[str, Sequence[Model]], threads: int | None, rounds: int) -> None:
    heading("Workload", "Threads", "Neap", *(f"Speed beside {name}" for name in PEERS), "Difference")
    for group, models in groups.items():
        for count in [threads] if threads else [1, 2] if group == "networks" else [1]:
            compare_group(models, count, rounds)


def compare_first_results(models: Iterable[Model], threads: int, rounds: int) -> None:
    """Each figure is the median over fresh processes, whose library is already loaded."""
    heading("Neap; ONNX Runtime", "From the file to the first result", "Peak memory", "Of that, beyond the library")
    for model in models:
        runs = [[first_result(engine, model.path, model.inputs, model.outputs, threads)
                 for engine in ("neap", "onnxruntime")[:1 + HAS_ONNXRUNTIME]] for _ in range(rounds)]
        seconds, peaks, growths = zip(*(map(statistics.median, zip(*samples)) for samples in zip(*runs)))
        row(model.title, "; ".join(map(duration, seconds)),
            *("; ".join(f"{size / 1024:.1f} MiB" for size in sizes) for sizes in (peaks, growths)))
