"""Checks that each folder includes only what comes before it.

usage: include_order.py REPOSITORY
"""
import re
import sys
from pathlib import Path

STAGES = ["base", "ir", "graph", "ops", "formats", "runtime", "backends", "compile", "advice", "api"]
PUBLIC = ["engine/include"]
EMULATION = "tests/support/avx512_shim.h"  # takes the place of <immintrin.h> in a test build
SEARCHED = [".", "engine", "engine/include", "lua/include"]

ALLOWED: dict[str, list[str]] = {
    EMULATION: [],
    "kernels": [EMULATION],
    "engine/include": [],
    **{
        f"engine/{stage}": ["kernels", *PUBLIC, *(f"engine/{earlier}" for earlier in STAGES[:i])]
        for i, stage in enumerate(STAGES)
    },
    "engine/media": PUBLIC,
    "lua/include": PUBLIC,
    "lua/binding": [*PUBLIC, "lua/include"],
    "lua/program": [*PUBLIC, "lua/include"],
    "examples": [*PUBLIC, "lua/include"],
}


def layer_of(root: Path, file: Path) -> str | None:
    return next((layer for layer in ALLOWED if file.is_relative_to(root / layer)), None)


def problems_in(root: Path, file: Path) -> list[str]:
    name, layer = file.relative_to(root), layer_of(root, file)
    if layer is None:
        return [f"{name}: its folder has no place in the order"]
    problems = []
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if not (match := re.match(r'\s*#\s*include\s*["<](.*?)[">]', line)):
            continue
        places = [file.parent / match[1], *(root / folder / match[1] for folder in SEARCHED)]
        header = next((place.resolve() for place in places if place.is_file()), None)
        if header and layer_of(root, header) not in [layer, *ALLOWED[layer]]:
            problems.append(f"{name}:{number}: {layer} may not include {header.relative_to(root)}")
    return problems


def main() -> int:
    root = Path(sys.argv[1]).resolve()
    tops = ["kernels", "engine", "lua", "examples"]
    files = [file for top in tops for file in sorted((root / top).rglob("*.[ch]"))]
    problems = [problem for file in files for problem in problems_in(root, file)]
    print(*problems, f"{len(problems)} problems in {len(files)} files", sep="\n")
    return 1 if problems or not files else 0


if __name__ == "__main__":
    sys.exit(main())
