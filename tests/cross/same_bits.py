"""Runs sample.lua and a folder of models through two neap programs, and compares every output bit.

NaN payloads may differ. NAME.npz beside each NAME.onnx holds its "in:INPUT" and "out:OUTPUT" arrays.
"""
import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np


def run_model(neap: list[str], model: Path, inputs: Path, outputs: Path) -> None:
    command = [*neap, "run", str(model)]
    with np.load(model.with_suffix(".npz")) as arrays:
        for i, key in enumerate(arrays.files):
            side, name = key.split(":", 1)
            if side == "in":
                np.save(inputs / f"{i}.npy", arrays[key])
                command += ["-i", f"{name}={inputs}/{i}.npy"]
            else:
                command += ["-o", f"{name}={outputs}/{model.stem} {i}.npy"]
    subprocess.run(command, check=True)


def run_all(neap: list[str], models: list[Path], outputs: Path) -> None:
    subprocess.run([*neap, "run", str(Path(__file__).with_name("sample.lua")), str(outputs)], check=True)
    with tempfile.TemporaryDirectory() as inputs:
        for model in models:
            run_model(neap, model, Path(inputs), outputs)


def difference(first: Path, second: Path) -> str | None:
    if not (first.exists() and second.exists()):
        return "only one program wrote it"
    a, b = np.load(first), np.load(second)
    if (a.dtype, a.shape) != (b.dtype, b.shape):
        return f"{a.dtype}{list(a.shape)} against {b.dtype}{list(b.shape)}"
    bits = f"u{a.itemsize}"
    differing = np.flatnonzero((a.view(bits) != b.view(bits)) & ~(np.isnan(a) & np.isnan(b)))
    if differing.size == 0:
        return None
    at = differing[0]
    return f"{differing.size} of {a.size} differ; [{at}] is {a.flat[at]!r} against {b.flat[at]!r}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path)
    parser.add_argument("first", help="a neap program")
    parser.add_argument("second", nargs="+", help="the command that starts another")
    args = parser.parse_args()
    models = sorted(args.models.glob("*.onnx")) if args.models else []
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        run_all([args.first], models, Path(first))
        run_all(args.second, models, Path(second))
        names = sorted({file.name for folder in (first, second) for file in Path(folder).iterdir()})
        failed = 0
        for name in names:
            if why := difference(Path(first, name), Path(second, name)):
                failed += 1
                print(f"{name}: {why}")
    print(f"{len(names) - failed} passed, {failed} failed")
    return 1 if failed or not names else 0


if __name__ == "__main__":
    sys.exit(main())
