"""Runs the code in the manual. docs/testing.md has the rules."""
import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pages import ROOT, Block, blocks, pages

HERE = Path(__file__).resolve().parent
PROGRAM = Path(os.environ["NEAP_PROGRAM"])
COMPILER = [*os.environ["NEAP_COMPILE"].split("|"), "-std=c11", "-Wall", "-Wno-unused", "-Werror"]
LIBRARIES = os.environ["NEAP_LINK"].split("|")
LANGUAGES = {"sh", "lua", "yaml", "c"}
NOT_CODE = {"", "text", "json", "cmake"}
ENVIRONMENT = os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}

C_PAGE = """#include <neap/neap.h>
#include <stdio.h>
#include <stdlib.h>
{includes}
#define CHECK if (error.code) return fprintf(stderr, "%s\\n", error.message), 1;
int main(void)
{{
static neap_error error;
neap_context *context;
neap_context_create(NULL, &context, &error);
{body}
}}
"""


class Failure(Exception):
    pass


def run(folder: Path, *command: str | Path) -> str:
    result = subprocess.run(command, cwd=folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL,
                            capture_output=True, text=True, errors="replace")
    if result.returncode != 0:
        raise Failure(f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def is_at_hand(folder: Path, thing: str) -> bool:
    """A file, a device or an instruction set."""
    return (folder / thing).exists() or f'"{thing}"' in run(folder, PROGRAM, "info", "--json")


def is_wanted(folder: Path, block: Block) -> bool:
    if block.language not in LANGUAGES | NOT_CODE:
        raise Failure(f"{block.place}: unknown language '{block.language}'")
    kind, _, detail = block.note.partition(": ")
    if kind not in ("", "not run", "needs", "until Ctrl-C"):
        raise Failure(f"{block.place}: unknown note '{block.note}'")
    if kind == "not run" or (kind == "needs" and not is_at_hand(folder, detail)):
        print(f"{block.place}: {block.note}")
        if block.language == "sh":
            run(folder, "bash", "-n", "-c", block.text)
        return False
    return block.language in LANGUAGES


def on_their_lines(chosen: list[Block]) -> str:
    """Joins blocks so that an error has the page's line number."""
    text = ""
    for block in chosen:
        text += "\n" * (block.line - 1 - text.count("\n")) + block.text
    return text


def run_graphs(folder: Path, chosen: list[Block]) -> None:
    paths = [block.file or f"line_{block.line}.yaml" for block in chosen]
    for path, block in zip(paths, chosen):
        (folder / path).write_text(block.text)
    run(folder, PROGRAM, "run", HERE / "run_graphs.lua", *paths)


def run_lua(folder: Path, chosen: list[Block]) -> None:
    (folder / "page.lua").write_text('local neap = require "neap"' + on_their_lines(chosen))
    run(folder, PROGRAM, "run", "page.lua")


def run_c(folder: Path, chosen: list[Block]) -> None:
    include = re.compile(r"(?m)^#include .*$")
    body = "".join(f'#line {b.line} "{b.page}"\n{b.text}CHECK\n' for b in chosen)
    source = C_PAGE.format(includes="\n".join(include.findall(body)), body=include.sub("", body))
    (folder / "page.c").write_text(source)
    run(folder, *COMPILER, "page.c", "-o", "page", *LIBRARIES)
    run(folder, folder / "page")


def run_until_ready(folder: Path, block: Block) -> None:
    """A command that waits for changes says so, and is then interrupted."""
    with subprocess.Popen(["bash", "-c", block.text], cwd=folder, env=ENVIRONMENT, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          start_new_session=True) as process:
        said = process.stdout.readline() if process.stdout else ""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
    if not said.endswith("waiting for a change\n"):
        raise Failure(f"{block.place}: {said}")


def run_shell(folder: Path, chosen: list[Block]) -> None:
    endless = [block for block in chosen if block.note == "until Ctrl-C"]
    script = on_their_lines([block for block in chosen if block not in endless])
    (folder / "page.sh").write_text("trap 'echo \"on line $LINENO\"' ERR" + script)
    run(folder, "bash", "-eu", "-o", "pipefail", "page.sh")
    for block in endless:
        run_until_ready(folder, block)


def save_files(folder: Path, chosen: list[Block]) -> None:
    """A program is run by the commands that mention it. C without `main` is only compiled."""
    for block in chosen:
        if not block.file:
            continue
        (folder / block.file).write_text(block.text)
        if block.language == "c":
            run(folder, *COMPILER, "-fsyntax-only", f"-I{ROOT}", f"-I{ROOT}/engine", block.file)
        is_program = block.language == "lua" or "int main(" in block.text
        if is_program and not any(block.file in b.text for b in chosen if b is not block):
            raise Failure(f"{block.place}: nothing runs {block.file}")


def run_page(page: Path, samples: Path) -> str:
    """Gives what went wrong, if anything."""
    folder = shutil.copytree(samples, samples.with_name(page.stem), symlinks=True)
    try:
        chosen = [block for block in blocks(page) if is_wanted(folder, block)]
        save_files(folder, chosen)
        for language, runner in ("yaml", run_graphs), ("lua", run_lua), ("c", run_c), ("sh", run_shell):
            parts = [b for b in chosen if b.language == language and (language == "yaml" or not b.file)]
            if parts:
                runner(folder, parts)
    except Failure as failure:
        return f"{page.name}: {failure}"
    return ""


def make_samples(folder: Path) -> None:
    """What a reader has: a built checkout, and some files of their own."""
    for name in "in", "masks", "photos":
        (folder / name).mkdir(parents=True)
    for name in "engine", "examples":
        (folder / name).symlink_to(ROOT / name)
    (folder / "build").symlink_to(PROGRAM.parents[1])
    run(folder, PROGRAM, "run", HERE / "samples.lua", ROOT)


class Blocks(unittest.TestCase):
    def test_every_page_runs(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        make_samples(scratch / "samples")
        with ThreadPoolExecutor(2) as pool:
            for failure in pool.map(lambda page: run_page(page, scratch / "samples"),
                                    [page for page in pages() if blocks(page)]):
                with self.subTest():
                    self.assertFalse(failure, failure)

    def test_a_broken_block_is_noticed(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for runner, text in [(run_graphs, "inputs: {x: f32}\noutputs: {y: 'gather(x, 99)'}\n"),
                             (run_lua, "neap.zeros(2):blur()\n"),
                             (run_c, 'neap_graph *g;\nneap_graph_load(context, "no", &g, &error);\n'),
                             (run_shell, "neap check no.yaml | cat\ntrue\n")]:
            with self.subTest(text), self.assertRaisesRegex(Failure, "range|blur|no.*No such file"):
                runner(folder, [Block(ROOT / "README.md", 2, "", text, "")])
