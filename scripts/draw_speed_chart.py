"""Draws docs/speed.svg from the table of speeds in README.md.

usage: draw_speed_chart.py [--check]

With --check it writes nothing, and fails if the chart is out of date.
"""
import math
import re
import sys
from html import escape
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
WIDTH, PEER_X, LEFT, RIGHT, TOP, BAR, ROW = 800, 235, 360, 760, 26, 13, 34
TEXT, COLOURS = "#747d88", ("#2f81f7", "#d9730d")  # each reads on white and on black


def read_table(readme: str) -> list[list[str]]:
    """The heading, and then each workload's row."""
    section = readme.split("\n## Speed\n")[1].split("\n## ")[0]
    heading, _, *rows = re.findall(r"(?m)^\|.*", section)
    for row in rows:
        if not re.fullmatch(r"(\| [^|]+ ){2}(\| [\d.]+x ){2}\|", row):
            sys.exit(f"README.md: expected '| WORKLOAD | PEER | 1.5x | 1.5x |', but found '{row}'")
    return [row[2:-2].split(" | ") for row in (heading, *rows)]


def label(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(text)}</text>'


def draw(table: list[list[str]]) -> str:
    heading, *speeds = table
    ratios = [1.0] + [float(cell[:-1]) for row in speeds for cell in row[2:]]
    least = max(tick for tick in TICKS if tick < min(ratios))
    most = min(tick for tick in TICKS if tick >= max(ratios))
    bottom = TOP + ROW * len(speeds)

    def x_of(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(ratio / least) / math.log(most / least)

    parts = []
    for tick in TICKS[TICKS.index(least):TICKS.index(most) + 1]:
        style = 'stroke-width="2"' if tick == 1 else 'stroke-opacity="0.25"'
        parts.append(f'<path d="M{x_of(tick):.0f} {TOP}V{bottom}" stroke="{TEXT}" {style}/>')
        parts.append(label(x_of(tick), bottom + 18, f"{tick:g}x", ' text-anchor="middle"'))
    for i, machine in enumerate(heading[2:]):
        parts.append(label(x_of(1) + 90 * i, 16, machine, f' font-weight="bold" fill="{COLOURS[i]}"'))
    for row, (workload, peer, *cells) in enumerate(speeds):
        parts += [label(0, TOP + ROW * row + 22, workload), label(PEER_X, TOP + ROW * row + 22, peer)]
        for i, (cell, colour) in enumerate(zip(cells, COLOURS)):
            y = TOP + ROW * row + 4 + BAR * i
            start, end = sorted((x_of(1), x_of(float(cell[:-1]))))
            parts += [
                f'<rect x="{start:.1f}" y="{y}" width="{end - start:.1f}" height="{BAR - 1}" fill="{colour}"/>',
                label(end + 6, y + 11, cell, f' font-size="12" font-weight="bold" fill="{colour}"'),
            ]
    size = f'width="{WIDTH}" height="{bottom + 26}" viewBox="0 0 {WIDTH} {bottom + 26}"'
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14" '
        f'fill="{TEXT}">', *parts, "</svg>\n"])


def main() -> None:
    chart, path = draw(read_table((ROOT / "README.md").read_text())), ROOT / "docs/speed.svg"
    if not sys.argv[1:]:
        path.write_text(chart)
    elif sys.argv[1:] != ["--check"]:
        sys.exit(__doc__)
    elif not path.exists() or path.read_text() != chart:
        sys.exit(f"{path} is out of date; run: python3 scripts/draw_speed_chart.py")


if __name__ == "__main__":
    main()
