"""Each package imports only from those above it, and the engine does no I/O."""

import ast
from importlib.util import resolve_name

import pytest

from support.data import ROOT

LAYERS = ["models", "processors", "streams", "analysis", "service"]
OUTSIDE_WORLD = {"aiokafka", "asyncio", "faust", "io", "os", "pathlib", "random", "redis", "socket", "time"}


def imports(layer):
    for path in (ROOT / layer).rglob("*.py"):
        package = ".".join(("pitchwire", *path.parent.relative_to(ROOT).parts))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path, [*module.split("."), alias.name]) for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_package_imports_only_from_those_above_it(layer):
    below = LAYERS[LAYERS.index(layer) + 1 :]
    assert [(path, name) for path, name in imports(layer) if name[0] == "pitchwire" and name[1] in below] == []


def test_processors_reach_no_file_socket_or_clock():
    assert [(path, name) for path, name in imports("processors") if name[0] in OUTSIDE_WORLD] == []


def test_nothing_uses_pickle():
    assert [path for layer in LAYERS for path, name in imports(layer) if name[0] == "pickle"] == []
