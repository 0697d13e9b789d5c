"""Opens reports in a headless Chromium, uses them, and saves screenshots to look at.

usage: python3 tests/browser/check_report.py build/bin/neap FOLDER [CASE ...]
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
DATA = Path(os.environ.get("NEAP_TEST_DATA", SOURCE.parent / "shared"))
ODD_NAME = "</script><script>fail()</script><!-- \"a\" \\n &amp; <img src=x>"
LISTENER = "<head><script>errors = []; onerror = (text) => { errors.push(text) }</script>"


def browse(folder: Path, page: Path, *flags: str) -> str:
    """Gives the browser's log. Chromium has no sandbox for root."""
    command = ["chromium", "--headless", "--disable-gpu", "--disable-background-networking",
               "--hide-scrollbars", "--enable-logging=stderr", f"--user-data-dir={folder}/browser",
               *(["--no-sandbox"] if os.geteuid() == 0 else []), *flags, page.as_uri()]
    return subprocess.run(command, check=True, capture_output=True, text=True).stderr


def probe(folder: Path, page: Path) -> Any:
    script = (HERE / "probe.js").read_text()
    copy = folder / "probed.html"
    copy.write_text(page.read_text().replace("<head>", LISTENER, 1) + f"<script>{script}</script>")
    log = browse(folder, copy, "--dump-dom")
    found = re.search(r"seen (\S+) end", log)
    assert found and "Content Security Policy" not in log, log
    return json.loads(unquote(found[1]))


def check(case: str, seen: Any) -> None:
    assert not seen["errors"], seen["errors"]
    assert seen["boxes"] == seen["steps"] and seen["overlaps"] == 0 and seen["chosen"] == 1
    assert seen["rows"][0] == 0 < seen["rows"][1]
    assert seen["scripts"] == 4, "the page has two, and the probe adds two"
    assert not re.search(r"undefined|NaN|\[object", seen["text"])
    assert seen["images"] == (2 if case == "image" else 0)
    assert case != "image" or "wide_type" in seen["text"]
    assert case != "audio" or seen["seconds"][0] > 1
    assert case != "names" or ODD_NAME in seen["text"]


def list_cases(folder: Path) -> dict[str, list[str | Path]]:
    odd = folder / "<b>odd.yaml"
    odd.write_text(json.dumps({"description": ODD_NAME, "outputs": [ODD_NAME],
                               "inputs": {"x": {"type": "u8", "shape": [500, 500]}},
                               "nodes": {ODD_NAME: "x * x"}}, indent=1))
    return {
        "image": [HERE / "tint.yaml", "-i", DATA / "media/coffee.png"],
        "audio": [SOURCE / "examples/effects.yaml", "-i", DATA / "media/speech-noisy.wav",
                  "-p", "rate=16000"],
        "denoiser": [DATA / "models/speech-denoiser.onnx"],
        "names": [odd],
    }


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folder = Path(sys.argv[2]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    cases = list_cases(folder)
    for case in sys.argv[3:] or cases:
        page = folder / f"{case}.html"
        subprocess.run([sys.argv[1], "report", *cases[case], "--html", page], check=True)
        dark = ["--blink-settings=preferredColorScheme=0"] if case == "audio" else []
        browse(folder, page, f"--screenshot={folder}/{case}.png", "--window-size=1280,3000", *dark)
        seen = probe(folder, page)
        check(case, seen)
        print(f"{case}: {seen['steps']} steps, {page.stat().st_size} bytes, "
              f"ready after {seen['loadMs']:.0f} ms")


if __name__ == "__main__":
    main()
