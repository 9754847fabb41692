"""pyasc writes the loop over a Matmul's tiles as `with matmul.iterate() as count:`, which Python would run once."""

import ast
import linecache
from collections.abc import Iterator
from types import CodeType, FunctionType


class _AsLoops(ast.NodeTransformer):
    def visit_With(self, node: ast.With) -> ast.AST:
        self.generic_visit(node)
        call, count = node.items[0].context_expr, node.items[0].optional_vars
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr == "iterate"):
            return node
        loop = ast.For(count or ast.Name("_", ast.Store()), call, node.body, [])
        return ast.fix_missing_locations(ast.copy_location(loop, node))


def make_iterate_a_loop(function: FunctionType) -> None:
    """Compiles the function again, from its file. Its lines keep their numbers."""
    old = function.__code__
    linecache.checkcache(old.co_filename)
    tree = _AsLoops().visit(ast.parse("".join(linecache.getlines(old.co_filename, function.__globals__))))
    for code in _nested(compile(tree, old.co_filename, "exec")):
        if (code.co_name, code.co_firstlineno) == (old.co_name, old.co_firstlineno):
            function.__code__ = code


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)
