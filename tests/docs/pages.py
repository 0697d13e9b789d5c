"""Reads the manual: its pages, and their blocks of code."""
import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCED = re.compile(
    r"^(?:<!-- (?P<note>[^\n]*) -->\n)?(?P<indent> *)```(?P<language>\S*)\n(?P<text>.*?)^ *```$",
    re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:--|#|/\*) ([\w/-]+\.(?:lua|yaml|c))(?: \*/)?\n")


@dataclass(frozen=True)
class Block:
    page: Path
    line: int  # of its first line of code
    language: str
    text: str
    note: str  # from a comment on the line above it

    @property
    def place(self) -> str:
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    @property
    def file(self) -> str | None:
        """A block is a whole file if it begins with a comment that names one."""
        name = FILE_NAME.match(self.text)
        return name[1] if name else None


def pages() -> list[Path]:
    return [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page: Path) -> list[Block]:
    text = page.read_text()
    return [
        Block(page, text.count("\n", 0, match.start("text")) + 1, match["language"],
              re.sub(f"(?m)^{match['indent']}", "", match["text"]), match["note"] or "")
        for match in FENCED.finditer(text)
    ]


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text())
