"""Write adapters: C functions that read a call's arguments, make the call, and send back values.

They are appended to the student's source. So they keep to what C90 and C++98 have, and use only
names that begin with `fairdeal_`. `values` is the other end of what they read.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from .declarations import Declarations
from .operators import expression, symbol_of
from .types import (
    Array,
    Function,
    Number,
    Object,
    ObjectPointer,
    Pointer,
    String,
    Struct,
    Type,
    Vector,
    declare,
    is_text,
)

MARK = "fairdeal-adapter-"  # With a number, this is the file's name in the compiler's messages.
_SUPPORT = """
long fairdeal_get(void); double fairdeal_get_real(void); long fairdeal_get_count(long);
void fairdeal_check_fit(long); void fairdeal_put(long); void fairdeal_put_real(double);
void *fairdeal_allocate(long, long); void fairdeal_remember(const void *, long);
long fairdeal_length(const void *, long); void fairdeal_register(long, void (*)(void));
"""
# C only warns of a call that does not fit the function, and then runs it with garbage.
_STRICT_C = "".join(
    f'#pragma GCC diagnostic error "-W{name}"\n'
    for name in ("implicit-function-declaration", "incompatible-pointer-types", "int-conversion")
)


class Adapter(NamedTuple):
    number: int
    function: Function  # Without the parameters that this adapter leaves to their defaults.


def adapters_for(declarations: Declarations, words: Collection[str]) -> list[Adapter]:
    """Only for the names among `words`, which are those that the checks mention."""
    functions = [
        replace(each, parameters=each.parameters[: len(each.parameters) - left_out])
        for each in declarations.functions
        if words and not each.problem and (_is_unnamed(each) or each.name in words)
        for left_out in range(each.optional + 1)
    ]
    return [Adapter(*pair) for pair in enumerate(functions)]


def _is_unnamed(function: Function) -> bool:
    """A check uses these without writing their names, or writes a typedef's name instead."""
    return function.kind in ("upcast", "constructor", "operator", "print")


def source_of(adapters: Iterable[Adapter], is_cpp: bool) -> bytes:
    bodies = "".join(_Writer(is_cpp).adapter(*each) for each in adapters)
    prelude = f'extern "C" {{{_SUPPORT}}}\n' if is_cpp else _STRICT_C + _SUPPORT
    return f'\n\n#line 1 "{MARK}all"\n{prelude}{bodies}'.encode() if bodies else b""


class _Writer:
    def __init__(self, is_cpp: bool) -> None:
        self._is_cpp = is_cpp
        self._names = 0

    def adapter(self, number: int, function: Function) -> str:
        lines, arguments = [], []
        for position, kind in enumerate(function.parameters):
            name = f"fairdeal_argument_{position}"
            if isinstance(kind, Object):
                lines.append(f"{kind.spelling} *{name} = ({kind.spelling} *) fairdeal_get();")
            else:
                lines += [self._allocate(kind, name, "1"), self._read(kind, f"(*{name})")]
            arguments.append(f"(*{name})")
        lines.append(self._call(function, arguments))
        for kind, argument in zip(function.parameters, arguments, strict=True):
            lines.append("" if isinstance(kind, Object) else self._write(kind, argument))
        body, name = "\n".join(lines), f"fairdeal_adapter_{number}"
        header = "#include <sstream>\n" if function.kind == "print" else ""
        return (
            f'#line 1 "{MARK}{number}"\n{header}static void {name}(void) {{\n{body}\n}}\n'
            f"__attribute__((constructor)) static void {name}_add(void)"
            f" {{ fairdeal_register({number}, {name}); }}\n"
        )

    def _call(self, function: Function, arguments: list[str]) -> str:
        name, scope, returns = function.name, function.scope, function.returns
        match function.kind:
            case "constructor" if self._is_cpp:
                return f"fairdeal_put((long) new {scope}({', '.join(arguments)}));"
            case "constructor":
                return f"fairdeal_put((long) fairdeal_allocate(1, sizeof({scope})));"
            case "set":
                return f"{arguments[0]}.{name} = {arguments[1]};"
            case "get":
                value = f"{arguments[0]}.{name}"
            case "set global":
                return f"{self._global(function)} = {arguments[0]};"
            case "get global":
                value = self._global(function)
            case "print":
                stream = f"std::ostringstream fairdeal_out; fairdeal_out << {arguments[0]};"
                text = "std::string fairdeal_text = fairdeal_out.str();"
                return f"{stream} {text} {self._write(String(), 'fairdeal_text')}"
            case "operator":
                value = f"({expression(symbol_of(function), arguments)})"
            case "upcast":
                value = f"&{arguments[0]}"
            case "method":
                value = f"{arguments[0]}.{name}({', '.join(arguments[1:])})"
            case "static":
                value = f"{scope.removeprefix('struct ')}::{name}({', '.join(arguments)})"
            case _:
                # With `::`, a library's function of the same name cannot stand in for it.
                value = f"{f'::{scope}' if self._is_cpp else ''}{name}({', '.join(arguments)})"
        if returns is None:
            return f"{value};"
        if isinstance(returns, Object) and function.returns_reference:
            return f"fairdeal_put((long) &{value});"
        if isinstance(returns, Object) or function.kind == "get":
            return self._write(returns, value)
        if isinstance(returns, Pointer | ObjectPointer):
            returns = replace(returns, is_const=True)
        result = "fairdeal_result"
        return f"{declare(returns, result)} = {value};\n{self._write(returns, result)}"

    def _global(self, function: Function) -> str:
        scope = function.scope.removeprefix("struct ").removesuffix("::")
        return f"{scope}::{function.name}" if self._is_cpp else function.name

    def _new_name(self) -> str:
        self._names += 1
        return f"fairdeal_{self._names}"

    def _allocate(self, kind: Type, name: str, count: str) -> str:
        """Values lie on the heap, at their exact size, so that the sanitizer sees an overrun."""
        alias = self._new_name()
        new = (
            f"new {alias}[{count}]()"
            if self._is_cpp
            else f"fairdeal_allocate({count}, sizeof({alias}))"
        )
        return f"typedef {declare(kind, alias)}; {alias} *{name} = {new};"

    def _each(self, count: str, index: str, body: str) -> str:
        return f"{{ long {index}; for ({index} = 0; {index} < (long) {count}; {index}++) {body} }}"

    def _read(self, kind: Type, target: str) -> str:
        count, index, item = self._new_name(), self._new_name(), self._new_name()
        match kind:
            case Number(spelling, "float" | "double"):
                return f"{target} = ({spelling}) fairdeal_get_real();"
            case Number(spelling, "char"):
                return f"{target} = ({spelling}) fairdeal_get();"
            case Number(spelling):
                check = f"fairdeal_check_fit((long) {target});"
                return f"{{ {target} = ({spelling}) fairdeal_get(); {check} }}"
            case ObjectPointer(spelling):
                return f"{target} = ({spelling} *) fairdeal_get();"
            case Object(spelling):
                return f"{target} = *({spelling} *) fairdeal_get();"
            case Struct(_, fields):
                return (
                    f"{{ {' '.join(self._read(it, f'{target}.{name}') for name, it in fields)} }}"
                )
            case Array(inner):
                size = f"sizeof {target} / sizeof {target}[0]"
                items = self._each(count, index, self._read(inner, f"{target}[{index}]"))
                return f"{{ long {count} = fairdeal_get_count({size}); {items} }}"
            case Pointer(inner, _, least):
                room = f"({count} < (long) ({least}) ? (long) ({least}) : {count})"
                items = self._each(count, index, self._read(inner, f"{item}[{index}]"))
                return (
                    f"{{ long {count} = fairdeal_get(); if ({count} >= 0) {{ "
                    f"{self._allocate(inner, item, room)} {items} "
                    f"fairdeal_remember({item}, {room}); {target} = {item}; }} }}"
                )
            case String():
                add = f"{target} += (char) fairdeal_get();"
            case Vector(Object(spelling)):
                add = f"{target}.push_back(*({spelling} *) fairdeal_get());"
            case Vector(inner):
                new = (
                    f"typedef {declare(inner, f'{item}_type')}; {item}_type {item} = {item}_type();"
                )
                add = f"{{ {new} {self._read(inner, item)} {target}.push_back({item}); }}"
        items = self._each(count, index, add)
        return f"{{ long {count} = fairdeal_get(); {target}.reserve({count}); {items} }}"

    def _write(self, kind: Type, source: str) -> str:
        count, index = self._new_name(), self._new_name()
        match kind:
            case Number(_, "float" | "double"):
                return f"fairdeal_put_real((double) {source});"
            case Number() | ObjectPointer():
                return f"fairdeal_put((long) {source});"
            case Object(spelling) if self._is_cpp:
                return f"fairdeal_put((long) new {spelling}({source}));"
            case Object():
                copy = self._allocate(kind, count, "1")
                return f"{{ {copy} *{count} = {source}; fairdeal_put((long) {count}); }}"
            case Struct(_, fields):
                return (
                    f"{{ {' '.join(self._write(it, f'{source}.{name}') for name, it in fields)} }}"
                )
            case String():
                inner: Type = Number("char", "char")
                length = f"{source}.size()"
            case Vector(inner):
                length = f"{source}.size()"
            case Array(inner):
                length = f"sizeof {source} / sizeof {source}[0]"
            case Pointer(inner):
                length = f"fairdeal_length({source}, {int(is_text(kind))})"
        items = self._each(count, index, self._write(inner, f"{source}[{index}]"))
        return f"{{ long {count} = {length}; fairdeal_put({count}); {items} }}"
