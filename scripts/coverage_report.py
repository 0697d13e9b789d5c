"""Prints line coverage by folder and the files that miss the most lines, and fails if it is too low.

usage: coverage_report.py SUMMARY_FROM_GCOVR.json
"""
import json
import sys
from pathlib import Path
from typing import NamedTuple

LEAST_PERCENT = 90
WORST_FILES = 25
PARTS = ["engine", "lua"]


class Lines(NamedTuple):
    name: str
    total: int
    missed: int

    def percent(self) -> float:
        return 100 * (self.total - self.missed) / self.total if self.total else 0


def combined(name: str, files: list[Lines]) -> Lines:
    return Lines(name, sum(file.total for file in files), sum(file.missed for file in files))


def within(folder: str, files: list[Lines]) -> Lines:
    return combined(folder, [file for file in files if file.name.startswith(f"{folder}/")])


def show(title: str, rows: list[Lines]) -> None:
    print(f"\n{title:<48}{'lines':>7}{'missed':>8}{'covered':>9}")
    for row in rows:
        print(f"{row.name:<48}{row.total:>7}{row.missed:>8}{row.percent():>8.1f}%")


def main() -> int:
    files = [Lines(file["filename"], file["line_total"], file["line_total"] - file["line_covered"])
             for file in json.loads(Path(sys.argv[1]).read_text())["files"]]
    folders = sorted({"/".join(Path(file.name).parent.parts[:2]) for file in files})
    parts = [within(part, files) for part in PARTS]
    show("File", sorted(files, key=lambda file: -file.missed)[:WORST_FILES])
    show("Folder", [within(folder, files) for folder in folders])
    show("Part", [*parts, combined("both", parts)])
    short = [part.name for part in parts if part.percent() < LEAST_PERCENT]
    for name in short:
        print(f"{name}/ is under {LEAST_PERCENT}%.")
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())
