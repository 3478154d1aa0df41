"""The global names that a cell's code reads and assigns."""

import ast
import contextlib

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Names(ast.NodeVisitor):
    """Visits in the order of evaluation, since `df = df.dropna()` reads an earlier `df` and `x = 1; x` reads none."""

    def __init__(self, code: str) -> None:
        self.read: set[str] = set()
        self.assigned: set[str] = set()
        #: What each function or class looks up whenever it is called.
        self.deferred: dict[str, set[str]] = {}
        self._visit_code(code)

    def visit(self, node: ast.AST) -> None:
        if isinstance(node, ast.Name):
            self._note(node.id, isinstance(node.ctx, ast.Store))
        elif isinstance(node, Definition):
            self.deferred[node.name] = _free_names(node)
            self.read |= self.deferred[node.name] - self.assigned - {node.name}
            self.assigned.add(node.name)
        elif isinstance(node, ast.Lambda | Comprehension):
            self.read |= _free_names(node) - self.assigned
        elif isinstance(node, ast.alias):
            self.assigned.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "").endswith("_magic"):
            # `%%time` and its like have become calls, with their code as text.
            for argument in node.args[1:]:
                self._visit_code(str(getattr(argument, "value", "")))
        else:
            if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                self._note(node.target.id, False)
            first = getattr(node, "iter", getattr(node, "value", None))
            for child in sorted(ast.iter_child_nodes(node), key=lambda child: child is not first):
                self.visit(child)

    def _note(self, name: str, assigns: bool) -> None:
        if assigns:
            self.assigned.add(name)
        elif name not in self.assigned:
            self.read.add(name)

    def _visit_code(self, code: str) -> None:
        with contextlib.suppress(SyntaxError, ValueError, RecursionError):
            self.visit(ast.parse(code))


def _free_names(scope: ast.AST) -> set[str]:
    nodes = list(ast.walk(scope))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return {name.id for name in names} - own
