"""The package as it runs where NumPy's default integer has 32 bits: on Windows, in Blender 4.2 to 5.0.

Run as a script, this solves a few small scenes that way, and prints each line whose 32-bit products grew so large that
they overflow there, or would in a large scene. It rewrites the package as it is imported, apart from the compiled
loops, whose integers have 64 bits everywhere.
"""

import ast
import builtins
import operator
from importlib.machinery import SourceFileLoader
from pathlib import Path

import numpy as np

LIMIT = 2**23  # far above any count in a small scene, so that only a product of counts gets there
# What gives the default integer when nothing says otherwise. Indices, as from `nonzero`, have 64 bits on Windows too.
DEFAULTING = {"arange", "array", "asarray", "astype", "cumsum", "empty", "fromiter", "full", "indices", "ones", "prod"}
DEFAULTING |= {"repeat", "sum", "tile", "zeros"}
PRODUCTS = {"Mult": operator.mul, "MatMult": operator.matmul, "Pow": operator.pow, "LShift": operator.lshift}
found = {}  # the largest product, by its place


def _is_long(value):
    if isinstance(value, list | tuple):
        return any(map(_is_long, value))
    return value is np.int64 or (isinstance(value, np.ndarray | np.generic) and value.dtype == np.int64)


def _short(value):
    """A list of whole numbers, or an array, in 32 bits if it fits."""
    array = np.asarray(value)
    return array.astype(np.int32)[()] if array.dtype == np.int64 and np.abs(array).max(initial=0) < 2**31 else array


def defaulted(function, /, *arguments, **options):
    made = function(*arguments, **options)
    given = [getattr(function, "__self__", None), *arguments, *options.values()]
    told = _is_long(given) and not any(each is int for each in given)
    return _short(made)[()] if isinstance(made, np.ndarray | np.generic) and _is_long(made) and not told else made


def product(kind, left, right, place):
    if isinstance(left, np.ndarray) and isinstance(right, list | tuple):
        right = _short(right)
    made = PRODUCTS[kind](left, right)
    if isinstance(made, np.ndarray | np.generic) and made.dtype == np.int32:
        left, right = np.asarray(left, float), np.asarray(right, float)
        true = left * 2**right if kind == "LShift" else PRODUCTS[kind](left, right)
        found[place] = max(found.get(place, 0), np.abs(true).max(initial=0))
    return made


class _Rewriter(ast.NodeTransformer):
    def __init__(self, path):
        self.path = path

    def visit_FunctionDef(self, node):
        compiled = {"kernel", "inline"} & set(map(ast.unparse, node.decorator_list))
        return node if compiled else self.generic_visit(node)

    def visit_Call(self, node):
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr in DEFAULTING:
            return _call("defaulted", node, [node.func, *node.args], node.keywords)
        return node

    def visit_BinOp(self, node):
        self.generic_visit(node)
        if (kind := type(node.op).__name__) not in PRODUCTS:
            return node
        place = ast.Constant(f"{self.path}:{node.lineno}")
        return _call("product", node, [ast.Constant(kind), node.left, node.right, place], [])


def _call(name, node, arguments, keywords):
    return ast.copy_location(ast.Call(ast.Name(f"_{name}_", ast.Load()), arguments, keywords), node)


def rewritten(source, path):
    vars(builtins).update(_defaulted_=defaulted, _product_=product)
    return compile(ast.fix_missing_locations(_Rewriter(path).visit(ast.parse(source))), path, "exec")


def overflows():
    return [f"{place}: {size:.3g}" for place, size in found.items() if size > LIMIT]


def rewrite_imports():
    usual = SourceFileLoader.get_code

    def get_code(loader, name):
        ours = name.partition(".")[0] == "mammos_blender"
        return rewritten(Path(loader.path).read_bytes(), loader.path) if ours else usual(loader, name)

    SourceFileLoader.get_code = get_code


def _solve():
    from mammos_blender import Cast, Crowd, Person, Step
    from mammos_blender.body.wardrobe import catalogue
    from mammos_blender.crowd.filling import fill
    from mammos_blender.job.settings import Settings
    from mammos_blender.pipeline import perform
    from mammos_blender.scene.points import meshed
    from mammos_blender.scene.survey import survey
    from tests.scene.test_scans import scan
    from tests.support import diners, houses, rooms

    def play(geometry, *steps):
        perform(geometry, Cast((Person("Ada", steps),)), Settings())

    table = rooms.table((0.45, 0), length=0.9, width=2.4)
    room = diners.objects({"Room": rooms.room(), "Table": table, "Chair": diners.tucked()})
    play(room, Step("stand", seconds=0.2), Step("sit", seconds=0.2))
    survey(houses.straight()[0])
    fill(rooms.lounge(), Crowd(3, 5), Settings())
    survey(meshed(scan()))
    catalogue._tailor(False)


if __name__ == "__main__":
    rewrite_imports()
    _solve()
    print(f"{len(found)} products were checked.", *overflows(), sep="\n")
