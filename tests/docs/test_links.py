"""The manual's links, anchors and paths lead somewhere, and the README leads to each page."""
import re
import unittest
from pathlib import Path

from pages import ROOT, pages, prose

SOURCE_FOLDERS = "bench|cmake|docs|engine|examples|kernels|lua|schema|scripts|tests"


def anchors(page: Path) -> set[str]:
    """As GitHub makes them of headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page: Path) -> list[tuple[Path, str]]:
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    targets = [link.partition("#") for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text)]
    return [((page.parent / path).resolve() if path else page, name) for path, _, name in targets]


class Links(unittest.TestCase):
    def test_links_resolve(self) -> None:
        for page in pages():
            for path, anchor in links(page):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    self.assertTrue(path.exists())
                    self.assertTrue(not anchor or anchor in anchors(path))

    def test_named_sources_exist(self) -> None:
        for page in pages():
            for path in re.findall(rf"`((?:{SOURCE_FOLDERS})/[\w./*-]*)[` ]", prose(page)):
                with self.subTest(page=page.name, path=path):
                    self.assertTrue(any(ROOT.glob(path)))

    def test_the_readme_lists_every_page(self) -> None:
        readme, *others = pages()
        self.assertEqual(set(others) - {path for path, _ in links(readme)}, set())
