"""The links of the README and of docs/, and the pages that the source names."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.once

TOP = Path(__file__).resolve().parents[2]
README = TOP / "README.md"
PAGES = sorted(TOP.glob("docs/*.md"))
SOURCES = "common k8s-sync opensm-plugin lldpd-hook conf contrib".split()


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """Return those that GitHub makes of the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


def links(page):
    """Yield the file and the anchor of each link and picture within the project."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def test_every_link_resolves():
    broken = [
        f"{page.name}: {path.relative_to(TOP)}#{anchor}"
        for page in (README, *PAGES)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert PAGES and not broken, "\n".join(broken)


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {path for path, _ in links(README)} == set()


def test_the_pages_that_the_source_names_exist():
    named = {
        name.decode()
        for folder in SOURCES
        for path in (TOP / folder).rglob("*")
        if path.is_file() and "node_modules" not in path.parts
        for name in re.findall(rb"(?<![\w/])docs/([a-z-]+\.md)", path.read_bytes())
    }
    assert named and named - {page.name for page in PAGES} == set()
