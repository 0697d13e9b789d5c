"""Runs clang-tidy on every C file of a build, once each and in parallel.

usage: tidy.py BUILD_FOLDER
"""
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

BATCH = 8
GCC_ONLY = re.compile(r" -m(stringop-strategy|align-data)=\S+")


def one_command_per_file(build: Path) -> dict[str, dict[str, str]]:
    """A kernel is compiled for each instruction set. AVX2 stands for them all."""
    chosen: dict[str, dict[str, str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        generated = Path(entry["file"]).is_relative_to(build)
        if not generated and (entry["file"] not in chosen or "NK_FOR_AVX2" in entry["command"]):
            chosen[entry["file"]] = {**entry, "command": GCC_ONLY.sub("", entry["command"])}
    return chosen


def tidy(database: str, files: list[str]) -> subprocess.CompletedProcess[str]:
    command = ["clang-tidy", "--quiet", "-p", database, *files]
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def is_clean(database: str, file: str) -> bool:
    done = tidy(database, [file])
    if done.returncode:
        errors = [line for line in done.stdout.splitlines() if ": error: " in line]
        print(*errors or [done.stderr], f"  details: clang-tidy -p build {file}", sep="\n", flush=True)
    return done.returncode == 0


def count_clean(database: str, files: list[str]) -> int:
    """Only a batch with a finding is gone through file by file."""
    if len(files) > 1 and tidy(database, files).returncode == 0:
        return len(files)
    return sum(is_clean(database, file) for file in files)


def batches(files: list[str]) -> list[list[str]]:
    """Starting clang-tidy costs a fifth of a usual file. Its checks of va_list work only in the
    first file of a process, so the files that have one go alone."""
    alone = [file for file in files if re.search(rb"\bva_[a-z]+\b", Path(file).read_bytes())]
    others = [file for file in files if file not in alone]
    return [others[at:at + BATCH] for at in range(0, len(others), BATCH)] + [[file] for file in alone]


def main() -> int:
    commands = one_command_per_file(Path(sys.argv[1]).resolve())
    largest_first = sorted(commands, key=os.path.getsize, reverse=True)
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            clean = sum(pool.map(partial(count_clean, database), batches(largest_first)))
    print(f"{clean} of {len(commands)} files are clean")
    return 0 if 0 < clean == len(commands) else 1


if __name__ == "__main__":
    sys.exit(main())
