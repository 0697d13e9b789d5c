"""Uses the Windows program, libraries and Lua module as a user would.

usage: program.py BUILD_FOLDER WINE_COMMAND...
"""
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import traceback
import wave
from collections.abc import Callable
from pathlib import Path

import numpy as np

BUILD, WINE = Path(sys.argv[1]), sys.argv[2:]
NEAP = [*WINE, str(BUILD / "bin/neap.exe")]
FOREIGN = "é 日本😀"
DOUBLE = "inputs: {x: {type: f32, shape: [N]}}\nnodes: {y: x * 2, z: x + 1}\noutputs: [y, z]\n"
X = np.arange(4, dtype=np.float32)


def run(*command: str, status: int = 0, given: bytes = b"", **variables: str) -> str:
    done = subprocess.run(command, input=given, capture_output=True, env={**os.environ, **variables})
    assert done.returncode == status, (done.returncode, done.stderr)
    return (done.stderr if status else done.stdout).decode()


def put(path: str, contents: str | bytes) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(contents.encode() if isinstance(contents, str) else contents)


def put_input(path: str) -> None:
    put(path, "")
    np.save(path, X)


def test_scripts_get_utf8_and_binary_streams() -> None:
    put(f"{FOREIGN}.lua", """io.write(arg[1], arg[2], os.getenv("WORD"), io.read("a"))
        assert(io.open(arg[1], "w")):close()""")
    given = "a\r\n\x1ab\n"
    out = run(*NEAP, "run", f"{FOREIGN}.lua", FOREIGN, "*", given=given.encode(), WORD=FOREIGN)
    assert out == FOREIGN + "*" + FOREIGN + given, out
    assert Path(FOREIGN).exists()


def test_outputs_are_replaced_together_at_a_long_path() -> None:
    folder = "/".join([FOREIGN, *["0123456789" * 5] * 6])
    put("g.yaml", DOUBLE)
    put_input(f"{folder}/x.npy")
    put(f"{folder}/y.npy", "old")
    spelt = "Z:" + str(Path(folder).resolve()).replace("/", "\\")
    run(*NEAP, "run", "g.yaml", "-i", f"{spelt}\\x.npy", "-o", f"y={spelt}\\y.npy", "-o", f"z={folder}/z.npy")
    assert (np.load(f"{folder}/y.npy") == X * 2).all() and (np.load(f"{folder}/z.npy") == X + 1).all()
    assert sorted(os.listdir(folder)) == ["x.npy", "y.npy", "z.npy"]
    run(*NEAP, "run", "g.yaml", "-i", f"{folder}/x.npy", "-o", "y=a.npy", "-o", "z=A.npy", status=1)
    assert not Path("a.npy").exists()


def test_a_batch_matches_patterns() -> None:
    put("g.yaml", DOUBLE)
    for name in [f"in/a/1{FOREIGN}.npy", "in/b/2.NPY.npy", "in/c/3.npy", "in/a/x.npy", "in/.a/4.npy"]:
        put_input(name)
    run(*NEAP, "run", "g.yaml", "-i", "IN\\*[!c]\\[0-9]*.np?", "-o", "y=out\\new\\{stem}.npy")
    assert sorted(os.listdir("out/new")) == [f"1{FOREIGN}.npy", "2.NPY.npy"]


def test_graphs_find_their_neighbours() -> None:
    put("a/b/inner.yaml", DOUBLE)
    put("a/outer.yaml", "graphs: {inner: 'b\\inner.yaml'}\ninputs: {x: {type: f32, shape: [4]}}\n"
                        "nodes: {n: inner(x)}\noutputs: {y: n.y}\n")
    run(*NEAP, "check", "a\\outer.yaml")
    put("a/self.yaml", "graphs: {again: '..\\A\\SELF.yaml'}\ninputs: {x: f32}\noutputs: [x]\n")
    assert "a cycle of graphs" in run(*NEAP, "check", "a\\self.yaml", status=1)


def field(number: int, value: int | str | bytes) -> bytes:
    """Of protobuf, for numbers and lengths below 128."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    data = value.encode() if isinstance(value, str) else value
    return bytes([number << 3 | 2, len(data)]) + data


def test_external_data_stays_in_the_models_folder() -> None:
    def put_model(location: str) -> None:
        place = field(13, field(1, "location") + field(2, location)) + field(14, 1)
        weights = field(5, field(1, 4) + field(2, 1) + field(8, "w") + place)
        node = field(1, field(1, "w") + field(2, "y") + field(4, "Neg"))
        graph = node + weights + field(12, field(1, "y"))
        put("m/m.onnx", field(1, 8) + field(7, graph) + field(8, field(2, 13)))

    put("m/data/w", X.tobytes())
    put("w", X.tobytes())
    put_model("data\\w")
    run(*NEAP, "run", "m\\m.onnx", "-o", "y.npy")
    assert (np.load("y.npy") == -X).all()
    for location in ["data\\..\\..\\w", "Z:w"]:
        put_model(location)
        assert "outside the model's folder" in run(*NEAP, "check", "m\\m.onnx", status=1)


def test_a_report_holds_its_previews() -> None:
    put("g.yaml", "inputs: {x: {type: u8, shape: [H, W, 3]}}\nnodes: {y: 255 - x}\noutputs: [y]\n")
    np.save("x.npy", np.zeros((8, 8, 3), np.uint8))
    run(*NEAP, "report", "g.yaml", "-i", "x.npy", "--html", "r.html", "--trace", "t.json")
    assert "data:image/" in Path("r.html").read_text()
    assert json.loads(Path("t.json").read_text())


def test_images_and_sounds_are_written_and_read() -> None:
    put("media.lua", """local neap = require "neap"
        for name, t in pairs { png = neap.full({ 8, 8, 3 }, 9, "u8"), jpg = neap.full({ 8, 8, 1 }, 9, "u8"),
                               wav = neap.full({ 100, 2 }, 0.5) } do
            neap.write(arg[1] .. name, t, name == "wav" and { rate = 8000, encoding = "i16" } or nil)
            assert(neap.read(arg[1] .. name):bytes() == t:bytes(), name)
            local bytes = assert(io.open(arg[1] .. name, "rb")):read("a")
            assert(io.open("cut." .. name, "wb")):write(bytes:sub(1, -21)):close()
            assert(not pcall(neap.read, "cut." .. name), name)
        end""")
    run(*NEAP, "run", "media.lua", f"{FOREIGN}.")
    with wave.open(f"{FOREIGN}.wav") as sound:
        assert sound.readframes(1000) == np.full(200, 16384, np.int16).tobytes()


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_watching_follows_a_change_until_interrupted() -> None:
    put("g.yaml", DOUBLE)
    put_input("x.npy")
    command = [*NEAP, "run", "g.yaml", "-i", "x.npy", "-o", "y=y.npy", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as watcher:
        try:
            wait_until(Path("y.npy").exists)
            put("g.yaml", DOUBLE.replace("* 2", "* 3"))
            wait_until(lambda: bool((np.load("y.npy") == X * 3).all()))
            watcher.send_signal(signal.SIGINT)
            watcher.wait(120)
        finally:
            watcher.kill()


def test_devices_are_sought_by_their_windows_names() -> None:
    put("g.yaml", DOUBLE)
    assert "nvcuda.dll" in run(*NEAP, "check", "g.yaml", "--device", "cuda:0", status=1)


def test_the_stock_interpreter_loads_the_module() -> None:
    script = "print((require 'neap'.tensor { 1, 2 } * 3):sum():item())"
    modules = f"{BUILD}/lib/lua/5.4/?.dll"
    assert run(*WINE, str(BUILD / "bin/lua.exe"), "-e", script, LUA_CPATH=modules).strip() == "9.0"


def test_a_host_links_the_dlls() -> None:
    put("make.lua", "local neap = require 'neap' neap.write('in.png', neap.full({ 8, 8, 3 }, 9, 'u8'))")
    run(*NEAP, "run", "make.lua")
    run(*WINE, str(BUILD / "bin/sharpen.exe"), "in.png", "out.png")
    assert Path("out.png").read_bytes() == Path("in.png").read_bytes()


def test_only_public_names_go_out_and_only_known_dlls_come_in() -> None:
    files = [*BUILD.glob("bin/libneap*.dll"), BUILD / "lib/lua/5.4/neap.dll", BUILD / "bin/neap.exe"]
    assert len(files) == 5
    for file in files:
        tables = run("x86_64-w64-mingw32-objdump", "-p", str(file))
        for dll in re.findall(r"DLL Name: (\S+)", tables):
            assert re.fullmatch(r"(kernel32|advapi32|user32|msvcrt|lua54|libneap.*)\.dll", dll.lower()), dll
        exports = re.findall(r"^\t\[ *\d+\] (\w+)$", tables, re.MULTILINE)
        assert bool(exports) == (file.suffix == ".dll"), file
        assert all(name.startswith(("neap_", "luaopen_")) for name in exports), file


def main() -> int:
    tests = [test for name, test in globals().items() if name.startswith("test_")]
    failed = 0
    for test in tests:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            try:
                test()
            except (AssertionError, OSError, subprocess.TimeoutExpired):
                traceback.print_exc()
                failed += 1
            os.chdir(BUILD)
    print(f"{len(tests) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
