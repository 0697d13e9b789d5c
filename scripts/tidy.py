"""Runs clang-tidy on every C file of a build, once each and in parallel.

usage: tidy.py BUILD_FOLDER
"""
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path


def one_command_per_file(build: Path) -> dict[str, dict[str, str]]:
    """A kernel is compiled for each instruction set. AVX2 stands for them all."""
    chosen: dict[str, dict[str, str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        generated = Path(entry["file"]).is_relative_to(build)
        if not generated and (entry["file"] not in chosen or "NK_FOR_AVX2" in entry["command"]):
            chosen[entry["file"]] = entry
    return chosen


def is_clean(database: str, file: str) -> bool:
    command = ["clang-tidy", "--quiet", "-p", database, file]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        errors = [line for line in done.stdout.splitlines() if ": error: " in line]
        print(*errors or [done.stderr], f"  details: clang-tidy -p build {file}", sep="\n", flush=True)
    return done.returncode == 0


def main() -> int:
    commands = one_command_per_file(Path(sys.argv[1]).resolve())
    largest_first = sorted(commands, key=os.path.getsize, reverse=True)
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            results = list(pool.map(partial(is_clean, database), largest_first))
    print(f"{sum(results)} of {len(results)} files are clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
