"""In a downloaded notebook, an `assert` that fails is news and not a fault.

A chapter asserts what its text says of its results. Those can differ on another
machine, and are meant to when the reader changes the code.
"""

import ast
from typing import Any

from IPython import get_ipython


class _Soften(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.If:
        news = f"Unlike in the book, this is false here: {ast.unparse(node.test)}"
        report = ast.Call(ast.Name("print", ast.Load()), [ast.Constant(news)], [])
        check = ast.If(ast.UnaryOp(ast.Not(), node.test), [ast.Expr(report)], [])
        return ast.copy_location(check, node)


def report_and_go_on() -> None:
    """Have each `assert` in a later cell print a line if it fails, and not raise."""
    shell: Any = get_ipython()
    shell.ast_transformers.append(_Soften())
