"""The JSON Schema accepts what the loader does, and both refuse the usual mistakes."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from jsonschema import Draft7Validator
from ruamel.yaml import YAML  # YAML 1.2, as editors and Neap read it

from pages import ROOT, blocks, pages

SCHEMA = json.loads((ROOT / "schema/neap.schema.json").read_text())
VALIDATOR = Draft7Validator(SCHEMA)
X = "inputs: {x: {type: f32, shape: [8, 8]}}\n"
Y = "outputs: {y: -x}\n"

UNUSUAL = [
    "NEAP: '1'\nInputs: {x: {Type: F32, SHAPE: [2]}}\nOutputs: x",
    "inputs: {a: uint8, b: [half, double], c: null, d: {shape: [N, -1, null, '2']}}\noutputs: [a]",
    X + "params:\nnodes:\nsilence:\nname: 7\nx-notes: {any: [thing]}\n" + Y,
    X + "x-blur: &blur {op: gaussian_blur, sigma: 1e-1}\noutputs: {y: {<<: *blur, inputs: x}}",
    X + "nodes: {y: {OP: Sum, Inputs: [x], KeepDims: yes, axes: [0, 1 - 2], x-why: 1}}\noutputs: y",
    X + "outputs: {y: {op: cast, inputs: {x: x}, type: uint8, rounding: Nearest, saturate: null}}",
    X + "outputs: [x, {y: {op: concat, inputs: [x, x], axis: 0}}, {z: [1, 2]}]",
    X + "nodes: {k: {value: 2, type: f32}, on: true}\noutputs: {y: x * k}",
    X + "params: {a: [[1, 2]], b: {default: 1 / 3, min: -.inf, max: '2', shape: [8]}}\n" + Y,
    X + "constants: {k: {value: [1, 2], type: i64, literal: on}}\n" + Y,
    "state: {n: {next: {op: add, inputs: [n, 1]}}}",
    X + "graphs: {smooth: {inputs: {a: f32}, params: {by: 1}, outputs: {b: a * by}}}\n"
    "outputs: {y: {op: smooth, inputs: [x], by: 2}}",
    X + "graphs: {f: {inputs: {a: f32}, params: {by: 1}, outputs: {b: a * by}}}\n"
    "outputs: {y: {op: blocks, inputs: [x], graph: f, size: 4, by: 2}}",
    X + Y + "silence: [slow_path, {narrow_type: [x, y]}, {wide_type: x}, {denormals: null}]",
]

MISTAKES = [
    X,
    X + Y + "neap: 2",
    X + Y + "node: {z: x}",
    X + Y + "nodes: [x]",
    X + Y + "silence: slow",
    X + Y + "silence: {narrow: [x]}",
    X + Y + "params: {a: {value: 1}}",
    X + Y + "params: {a: {min: 0}}",
    X + Y + "constants: {k: {value: 1, file: k.npy}}",
    X + Y + "state: {s: {init: 0}}",
    X + Y + "state: {s: 0}",
    X + Y + "graphs: {f: {input: {a: f32}, outputs: [a]}}",
    X + Y + "nodes: {z: {inputs: [x]}}",
    X + Y + "nodes: {z: {op: gaussian_blur, inputs: [x], sigm: 2}}",
    X + Y + "nodes: {z: {op: gaussian_blur, inputs: [x], sigma: {of: 2}}}",
    X + Y + "nodes: {z: {op: gaussian_blur, inputs: [x], sigma: 2, border: mirror}}",
    X + "outputs: {y: {op: cast, inputs: [x], type: float}}",
    "inputs: {x: u9}\n" + Y,
    "inputs: {x: {dtype: f32}}\n" + Y,
    "inputs: {x: {shape: 3}}\n" + Y,
    "inputs: {x: {shape: [1.5]}}\n" + Y,
    "inputs: {x: {shape: [1, 1, 1, 1, 1, 1, 1, 1, 1]}}\n" + Y,
]


def complaints(text: str) -> list[str]:
    return [error.message for error in VALIDATOR.iter_errors(YAML(typ="safe").load(text))]


class Schema(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def lua(self, script: str) -> subprocess.CompletedProcess[str]:
        (self.folder / "script.lua").write_text(f'local neap = require "neap"\n{script}')
        return subprocess.run([os.environ["NEAP_PROGRAM"], "run", "script.lua"], cwd=self.folder,
                              capture_output=True, text=True)

    def loads(self, texts: list[str]) -> list[bool]:
        script = "".join(f"print((pcall(neap.parse, [=[{text}]=])))\n" for text in texts)
        return [word == "true" for word in self.lua(script).stdout.split()]

    def test_examples_and_docs_pass(self) -> None:
        files = [*ROOT.glob("examples/**/*.yaml"), *ROOT.glob("bench/**/*.yaml")]
        texts = {str(path): path.read_text() for path in files}
        texts |= {b.place: b.text for page in pages() for b in blocks(page) if b.language == "yaml"}
        self.assertGreater(len(texts), 10)
        for place, text in texts.items():
            with self.subTest(place):
                self.assertEqual(complaints(text), [])

    def test_a_saved_graph_passes(self) -> None:
        saving = self.lua(f"neap.load([[{ROOT}/examples/game/scripts/sparks.yaml]]):save('g.yaml')")
        self.assertEqual(saving.stderr, "")
        self.assertEqual(complaints((self.folder / "g.yaml").read_text()), [])

    def test_unusual_forms_load_and_pass(self) -> None:
        for text, loads in zip(UNUSUAL, self.loads(UNUSUAL), strict=True):
            with self.subTest(text):
                self.assertTrue(loads)
                self.assertEqual(complaints(text), [])

    def test_mistakes_neither_load_nor_pass(self) -> None:
        for text, loads in zip(MISTAKES, self.loads(MISTAKES), strict=True):
            with self.subTest(text):
                self.assertFalse(loads)
                self.assertNotEqual(complaints(text), [])

    def test_the_words_that_it_offers_load(self) -> None:
        def words(name: str) -> list[str]:
            return list(SCHEMA["definitions"][name]["anyOf"][0]["enum"])

        text = f"inputs: {{x: {words('type')}}}\n{Y}silence: {words('code')}"
        self.assertEqual(self.loads([text]), [True])
