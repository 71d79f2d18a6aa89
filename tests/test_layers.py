"""The table in docs/architecture.md is the one statement of the layers. This holds the imports to it."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
ENTRY_POINTS = {"__init__", "__main__"}  # above every layer


def rows():
    """The row of each module and package."""
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    table = page[page.index("| Module |") :].partition("\n\n")[0]
    cells = [line.split("|")[1] for line in table.splitlines()]
    return {name: row for row, cell in enumerate(cells) for name in re.findall(r"`(\w+)(?:/|\.py)`", cell)}


def imported(code):
    """What it imports directly under hf_bantu, also inside functions."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "imports are absolute"
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for package, *inner in ((start + each.name).split(".") for each in node.names):
                if package == "hf_bantu" and inner:
                    yield inner[0]


def breaches(layer, code, order):
    # A name that is in no row is one of the package's own, such as __version__.
    return sorted({name for name in imported(code) if name != layer and order.get(name, -1) >= order[layer]})


def files_by_layer():
    for file in sorted((ROOT / "hf_bantu").rglob("*.py")):
        layer = file.relative_to(ROOT / "hf_bantu").parts[0].removesuffix(".py")
        if layer not in ENTRY_POINTS:
            yield layer, file


def test_the_table_lists_every_module():
    assert set(rows()) == {layer for layer, _ in files_by_layer()}


def test_each_module_imports_only_from_the_rows_above_it():
    order = rows()
    found = {
        file.relative_to(ROOT).as_posix(): names
        for layer, file in files_by_layer()
        if layer in order and (names := breaches(layer, file.read_text(encoding="utf-8"), order))
    }
    assert found == {}


def test_a_breach_is_found_in_every_form_of_import():
    code = "import hf_bantu.a.x\nfrom hf_bantu import b, low\ndef f():\n    from hf_bantu.c.x import y"
    assert breaches("own", code, {"low": 0, "own": 1, "a": 1, "b": 2, "c": 3}) == ["a", "b", "c"]


def test_no_modules_import_each_other_in_a_circle():
    paths = {".".join(file.relative_to(ROOT).with_suffix("").parts): file for _, file in files_by_layer()}
    imports = {}
    for module, file in paths.items():
        nodes = [node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.ImportFrom)]
        names = {
            name
            for node in nodes
            for alias in node.names
            for name in (node.module, f"{node.module}.{alias.name}")
        }
        imports[module] = names & paths.keys()
    assert len(list(TopologicalSorter(imports).static_order())) == len(paths)  # it raises at a circle
