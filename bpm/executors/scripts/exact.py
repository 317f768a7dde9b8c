"""Rewrites a Python script so that every fraction in it is a Decimal.

Variables hold Decimals, and Python refuses to mix those with floats: `amount * 1.2` would fail.
"""

import ast
from dataclasses import dataclass
from functools import lru_cache

from bpm.executors.scripts.limits import ScriptFailed

# Builtins are bound as defaults, because a variable may take the name of any of them.
PRELUDE = """
from decimal import Decimal as __Decimal

def __exact(value, kinds=float, isinstance=isinstance, repr=repr):
    return __Decimal(repr(value)) if isinstance(value, kinds) else value

def __divisor(value, type=type, int=int):
    return __Decimal(value) if type(value) is int else value
"""


@dataclass(frozen=True, slots=True)
class Program:
    code: str
    lines: dict[int, int]
    """For each line of `code`, the line that its author wrote."""
    mentioned: frozenset[str]
    assigned: frozenset[str]
    defined: frozenset[str]
    """Its top-level functions, classes and imports, which are not data."""


@lru_cache(maxsize=256)
def rewrite(source: str) -> Program:
    source = source.removeprefix("\ufeff")
    try:
        tree = ast.parse(source)
        compile(tree, "script", "exec", dont_inherit=True)  # Finds a stray `return` or `break`.
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        code = ast.unparse(_Exact(source).visit(tree))
        lines = _lines(ast.parse(code), tree)
    except SyntaxError as error:
        raise ScriptFailed(error.msg, error.lineno) from None
    except (RecursionError, MemoryError):
        raise ScriptFailed("it is nested too deeply") from None
    except ValueError as error:
        raise ScriptFailed(str(error)) from None
    return Program(
        code,
        lines,
        mentioned=frozenset(name.id for name in names),
        assigned=frozenset(name.id for name in names if isinstance(name.ctx, ast.Store)),
        defined=frozenset(_defined(tree)),
    )


def _lines(rewritten: ast.AST, original: ast.AST) -> dict[int, int]:
    pairs = zip(_statements(rewritten), _statements(original), strict=True)
    return {new.lineno: old.lineno for new, old in pairs}


def _statements(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def _defined(node: ast.AST) -> set[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {node.name}
        case ast.alias():
            return {(node.asname or node.name).partition(".")[0]}
        case ast.expr():
            return set()
    return set().union(*map(_defined, ast.iter_child_nodes(node)))


def _call(function: str, argument: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(function), [argument], [])


class _Exact(ast.NodeTransformer):
    """A float comes from a literal, a division, a power, a call or a constant of `math`."""

    def __init__(self, source: str) -> None:
        self._lines = source.encode().splitlines()

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, float):
            return node
        # As written, for a float keeps 17 digits. Python 3.11 misplaces nodes inside f-strings.
        written = self._lines[node.lineno - 1][node.col_offset : node.end_col_offset]
        try:
            digits = written.decode() if float(written) == node.value else repr(node.value)
        except ValueError:
            digits = repr(node.value)
        return _call("__Decimal", ast.Constant(digits.replace("_", "")))

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            node.right = _call("__divisor", node.right)
        return _call("__exact", node) if isinstance(node.op, ast.Pow) else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            node.value = _call("__divisor", node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        return _call("__exact", node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        is_constant = node.attr in ("pi", "e", "tau", "inf") and isinstance(node.ctx, ast.Load)
        return _call("__exact", node) if is_constant else node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.pattern:
        return node  # A pattern cannot hold a call.
