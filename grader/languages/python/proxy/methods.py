"""Let a check call a method of the student's in one message, and not first fetch it in another."""

import ast
from functools import partial
from typing import Any

from grader.languages.python.wire.proxies import ProxyClass, remote_of

_HOOK = "__fairdeal_methods__"


def join_method_calls(tree: ast.Module) -> dict[str, Any]:
    """Turn each `a.f(x)` into `hook(a).f(x)`. Gives the names to add to the check's module."""
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for method in (call.func for call in calls if isinstance(call.func, ast.Attribute)):
        hook = ast.copy_location(ast.Name(_HOOK, ast.Load()), method.value)
        method.value = ast.copy_location(ast.Call(hook, [method.value], []), method.value)
    return {_HOOK: _methods_of}


def _methods_of(value: Any) -> Any:
    return _Methods(value) if type(type(value)) is ProxyClass else value


class _Methods:
    __slots__ = ("target",)

    def __init__(self, target: Any) -> None:
        self.target = target

    def __getattribute__(self, name: str) -> Any:
        """Until a name has given a method once, it is fetched, so that a mistake shows as usual."""
        target = object.__getattribute__(self, "target")
        owner, remote = remote_of(type(target)), remote_of(target)
        if owner and remote and name in owner.methods:
            return partial(remote.locate().operate, "call_method", target, name)
        return getattr(target, name)
