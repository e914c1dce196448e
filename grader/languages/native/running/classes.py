"""Proxies for the student's functions and classes. Each use reaches the C++, or is refused."""

from collections.abc import Callable
from typing import Any, NoReturn

from grader.checks.student.session import StudentSession
from grader.languages.native.calling import operators
from grader.languages.native.calling.types import Function, Object
from grader.model.evidence import AbortReason

from .calls import Instance

CallFunction = Callable[[list[Function], tuple[Any, ...]], Any]  # It gets the overloads of a name.
Members = dict[str, Any]

USE_A_TEST_FILE = "Check that in a GoogleTest, Catch2 or Unity file"


def unsupported(function: Function) -> AbortReason:
    detail = f"`{function.text}` in {function.file} has {function.problem}, which Python cannot use"
    return AbortReason("uncrossable", f"{detail}. {USE_A_TEST_FILE}")


def refuse(session: StudentSession, what: str) -> NoReturn:
    detail = f"{what} would not reach the student's code. {USE_A_TEST_FILE}"
    session.abort(AbortReason("uncrossable", detail))


def proxy_for(functions: list[Function], call: CallFunction) -> Callable[..., Any]:
    def proxy(*arguments: Any) -> Any:
        return call(functions, arguments)

    vars(proxy)["functions"] = functions
    proxy.__name__ = proxy.__qualname__ = functions[0].name
    return proxy


def proxy_class(
    name: str, functions: list[Function], call: CallFunction, session: StudentSession
) -> type:
    groups: dict[tuple[str, str], list[Function]] = {}
    for function in functions:
        is_operator = function.kind in ("operator", "print")
        key = operators.special_method(function) if is_operator else function.name
        groups.setdefault((function.kind, key), []).append(function)

    members, statics = _refusals(name, session), _attribute_guard(name, session)
    for (kind, key), overloads in groups.items():
        proxy = proxy_for(overloads, call)
        if kind == "constructor":
            members["__new__"] = lambda _, *arguments, new=proxy: new(*arguments)
        elif kind == "static":
            members[key] = staticmethod(proxy)
        elif kind in ("method", "print"):
            members[key] = proxy
        elif kind == "operator":
            members[key] = _operator(overloads, call, session)
        elif kind == "get":
            members[key] = property(proxy, proxy_for(groups["set", key], call))
        elif kind == "get global":
            setters = groups.get(("set global", key))
            members[key] = statics[key] = _static_member(overloads, setters, call)
    if ("operator", "__eq__") in groups and ("operator", "__ne__") not in groups:
        del members["__ne__"]  # As C++20 does, Python then negates `==`.
    made: type = type(f"{name}Class", (type,), statics)(name, (Instance,), members)
    return made


def _operator(
    overloads: list[Function], call: CallFunction, session: StudentSession
) -> Callable[..., Any]:
    """Python turns `3 < purse` into `purse > 3`, so comparisons of both orders share a method."""
    reflected = [it for it in overloads if operators.is_reflected(it)]
    straight = [it for it in overloads if it not in reflected]
    symbol = operators.symbol_of(overloads[0])

    def apply(instance: Instance, *others: Any) -> Any:
        if not reflected or (straight and isinstance(others[0], Instance)):
            result = call(straight, (instance, *others))
        elif any(not isinstance(it.parameters[1], Object) for it in straight):
            refuse(session, f"`{symbol}` is declared for both orders, so one of its uses")
        else:
            result = call(reflected, (*others, instance))
        return instance if symbol in operators.IN_PLACE else result

    return apply


def _static_member(
    getters: list[Function], setters: list[Function] | None, call: CallFunction
) -> property:
    def set_to(_: object, value: Any) -> None:
        call(setters or [], (value,))

    return property(lambda _: call(getters, ()), set_to if setters else None)


def _refusals(name: str, session: StudentSession) -> Members:
    """These stand wherever the instructor's files declare no such operator."""

    def refusal(symbol: str) -> Callable[..., Any]:
        return lambda *_: refuse(session, f"using `{symbol}` on a {name}")

    def is_same(one: Instance, other: object) -> bool:
        """Pointers can be compared without an operator."""
        pair = (one, other)
        are_values = all(isinstance(it, Instance) and not it._is_pointed_to for it in pair)
        if are_values and one is not other:
            refuse(session, f"using `==` on a {name}")
        return one is other

    return {
        **{method: refusal(symbol) for method, symbol in operators.SYMBOLS.items()},
        **_attribute_guard(name, session),
        "__eq__": is_same,
        "__ne__": lambda one, other: not is_same(one, other),
        "__bool__": lambda _: True,  # It is no null pointer.
        "__hash__": object.__hash__,
    }


def _attribute_guard(name: str, session: StudentSession) -> Members:
    def set_attribute(owner: Any, attribute: str, value: Any) -> None:
        member = vars(type(owner)).get(attribute)
        if not (isinstance(member, property) and member.fset):
            refuse(session, f"setting `{name}.{attribute}`")
        member.fset(owner, value)

    def get_unknown(_: Any, attribute: str) -> NoReturn:
        # pytest searches the names in a file of checks for its own marks.
        if attribute.startswith("_") or session.check is None:
            raise AttributeError(attribute)
        refuse(session, f"reading `{name}.{attribute}`")

    return {"__setattr__": set_attribute, "__getattr__": get_unknown}
