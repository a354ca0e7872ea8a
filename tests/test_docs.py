"""The docs' Python examples run as they stand, and their links lead somewhere."""

import re
import subprocess
import sys

import pytest

from pitchwire.analysis import analyze_match
from pitchwire.service.cli import main
from pitchwire.streams import write_cdf
from support.data import ROOT
from support.synthetic import synthetic_match

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
TEXT = {name: path.read_text(encoding="utf-8") for name, path in PAGES.items()}
EXAMPLES = {
    name: blocks
    for name, text in TEXT.items()
    if (blocks := re.findall(r"(?<!needs servers -->\n)^```python\n(.*?)^```", text, re.S | re.M))
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, (match, frames) = tmp_path_factory.mktemp("docs"), synthetic_match(240, periods=2)
    write_cdf(match, frames, folder)
    analyze_match(match, frames, folder / "analysis")
    return folder


@pytest.mark.parametrize("name", EXAMPLES)
def test_python_examples_run(folder, name):
    done = subprocess.run([sys.executable, "-c", "\n".join(EXAMPLES[name])], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", PAGES)
def test_commands_and_options_exist(name):
    script = "\n".join(re.findall(r"^```(?:sh|bash|console)?\n(.*?)^```", TEXT[name], re.S | re.M)).replace("\\\n", " ")
    for command, rest in re.findall(r"(?:^|[|/] ?)pitchwire ([a-z]+)([^|#\n]*)", script, re.M):
        known = {option for parameter in main.get_command(None, command).params for option in parameter.opts}
        assert set(re.findall(r" (--[a-z-]+)", rest)) <= known | {"--help"}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", TEXT[name]):
        path = PAGES[name].parent / target if target else PAGES[name]
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
