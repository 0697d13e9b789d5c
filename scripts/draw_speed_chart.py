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
WIDTH, PEER_X, LEFT, RIGHT, TOP, ROW = 800, 235, 360, 760, 8, 25
TEXT, FASTER, SLOWER = "#747d88", "#2f81f7", "#d9730d"  # each reads on white and on black


def read_speeds(readme: str) -> list[tuple[str, str, str]]:
    section = readme.split("\n## Speed\n")[1].split("\n## ")[0]
    speeds = []
    for row in re.findall(r"(?m)^\|.*", section)[2:]:
        cells = re.fullmatch(r"\| ([^|]+) \| ([^|]+) \| ([\d.]+)x \|", row)
        if not cells:
            sys.exit(f"README.md: expected '| WORKLOAD | PEER | 1.5x |', but found '{row}'")
        speeds.append((cells[1], cells[2], cells[3]))
    return speeds


def label(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(text)}</text>'


def draw(speeds: list[tuple[str, str, str]]) -> str:
    ratios = [1.0] + [float(ratio) for _, _, ratio in speeds]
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
    for row, (workload, peer, ratio) in enumerate(speeds):
        y = TOP + ROW * row
        start, end = sorted((x_of(1), x_of(float(ratio))))
        colour = FASTER if float(ratio) >= 1 else SLOWER
        parts += [
            label(0, y + 17, workload), label(PEER_X, y + 17, peer),
            f'<rect x="{start:.1f}" y="{y + 5}" width="{end - start:.1f}" height="15" fill="{colour}"/>',
            label(end + 6, y + 17, f"{ratio}x", f' font-weight="bold" fill="{colour}"'),
        ]
    size = f'width="{WIDTH}" height="{bottom + 26}" viewBox="0 0 {WIDTH} {bottom + 26}"'
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14" '
        f'fill="{TEXT}">', *parts, "</svg>\n"])


def main() -> None:
    chart, path = draw(read_speeds((ROOT / "README.md").read_text())), ROOT / "docs/speed.svg"
    if not sys.argv[1:]:
        path.write_text(chart)
    elif sys.argv[1:] != ["--check"]:
        sys.exit(__doc__)
    elif not path.exists() or path.read_text() != chart:
        sys.exit(f"{path} is out of date; run: python3 scripts/draw_speed_chart.py")


if __name__ == "__main__":
    main()
