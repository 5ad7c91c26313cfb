"""The shape of the package, which is what keeps it easy to extend."""

import ast
from collections import Counter
from pathlib import Path

import mammos_blender
from mammos_blender.cast.action_table import ACTIONS

PACKAGE = Path(mammos_blender.__file__).parent


def test_no_folder_is_a_heap():
    sizes = Counter(path.parent for path in PACKAGE.rglob("*.py"))
    assert sizes[PACKAGE] <= 4 and max(sizes.values()) <= 18


def test_nothing_asks_for_an_action_by_name():
    def names_one(comparison):
        names = any(isinstance(node, ast.Constant) and node.value in ACTIONS for node in ast.walk(comparison))
        return names and "action" in ast.unparse(comparison)

    trees = {path: ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")}
    comparisons = [
        (path, node) for path, tree in trees.items() for node in ast.walk(tree) if isinstance(node, ast.Compare)
    ]
    assert not [f"{path}:{node.lineno}" for path, node in comparisons if names_one(node)]


def test_the_manual_is_short():
    pages = list((PACKAGE.parent / "docs").glob("*.md"))
    assert len(pages) <= 14 and sum(len(page.read_text(encoding="utf-8").split()) for page in pages) <= 18_000
