"""The settings that a Python file writes out. It is parsed, and never run."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from td_tui.problems import bad


class Source:
    def __init__(self, text: str) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise bad("not_python", line=getattr(error, "lineno", 0) or 0) from None
        self.assigned: dict[str, ast.expr] = {}
        self._uses = defaultdict[str, int](int)  # that bind a name, or could change what it holds
        for node in ast.walk(self.tree):
            match node:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                ):
                    self.assigned[name] = value
                case (
                    ast.Name(id=name, ctx=ast.Store())
                    | ast.Subscript(value=ast.Name(id=name), ctx=ast.Store() | ast.Del())
                    | ast.Call(func=ast.Attribute(value=ast.Name(id=name)))
                    | ast.arg(arg=name)
                ):
                    self._uses[name] += 1

    def calls(self, names: Collection[str]) -> Iterator[ast.Call]:
        for node in ast.walk(self.tree):
            match node:
                case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)) if name in names:
                    yield node

    def options(self) -> dict[str, ast.expr]:
        """Each command-line option's default, or what the file then puts in its place."""
        found: dict[str, ast.expr] = {}
        for call in self.calls(("add_argument", "add_option")):
            flags = [str(one.value) for one in call.args if isinstance(one, ast.Constant)]
            default = next((one.value for one in call.keywords if one.arg == "default"), None)
            if flags:
                name = max(flags, key=len).lstrip("-").replace("-", "_")
                found[name] = default or ast.copy_location(ast.Constant(None), call)
        for call in self.calls(("set_defaults",)):
            found |= {one.arg: one.value for one in call.keywords if one.arg}
        for node in self.tree.body:
            match node:
                case ast.Assign(targets=[ast.Attribute(attr=name)]) if name in found:
                    found[name] = node.value
        return found

    def literal(self, node: ast.expr, key: str, depth: int = 0) -> Any:
        """A name stands for a literal if it is bound to that once, and never touched again."""
        match node:
            case ast.Name(id=name) if name in self.assigned and self._uses[name] == 1 and depth < 4:
                return self.literal(self.assigned[name], key, depth + 1)
            case ast.List(elts=parts) | ast.Tuple(elts=parts) if depth < 4:
                values = [self.literal(part, key, depth + 1) for part in parts]
                return values if isinstance(node, ast.List) else tuple(values)
        try:
            return ast.literal_eval(node)
        except (ValueError, TypeError, RecursionError):
            raise bad("not_literal", key, node.lineno) from None
