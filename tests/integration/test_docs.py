"""The links and examples of the manual, and the pages that the source names."""

import re
import textwrap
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


def test_the_examples_of_config_are_accepted(lab):
    def keys(text):
        return set(re.findall(r"^(\w+):", text, re.M))

    sections = keys((TOP / "conf/unifabric.yaml").read_text())
    blocks = [
        textwrap.dedent(block)
        for page in PAGES
        for block in re.findall(r"```yaml\n(.*?)^ *```", page.read_text(), re.M | re.S)
    ]
    values = (TOP / "docs/helm.md").read_text()
    examples = [text for text in blocks if keys(text) & sections and text not in values]
    assert len(examples) > 10
    scan = TOP / "tests/fuzz/seeds/scan-topology/plain"
    for number, text in enumerate(examples):
        config = lab.write(f"example-{number}.yaml", text)
        lab.cli("groups", "--from", scan, "--config", config)
