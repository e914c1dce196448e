"""C++'s operators, and the special methods of Python that stand for them."""

from dataclasses import replace

from .types import Function, Object, String

_COMPARING = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_ARITHMETIC = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "%": "mod", "&": "and", "|": "or",
    "^": "xor", "<<": "lshift", ">>": "rshift",
}  # fmt: skip
_UNARY = {"-": "neg", "+": "pos", "~": "invert"}
IN_PLACE = {f"{symbol}=": f"i{name}" for symbol, name in _ARITHMETIC.items()}
_BINARY = {**_COMPARING, **_ARITHMETIC, **IN_PLACE, "[]": "getitem"}

# If a class does not declare one of these, Python would use another, or a default of its own.
SYMBOLS = {
    **{f"__{name}__": symbol for symbol, name in (*_BINARY.items(), *_UNARY.items())},
    **{f"__r{name}__": symbol for symbol, name in _ARITHMETIC.items()},
    "__str__": "<<", "__setitem__": "[] =", "__call__": "()", "__iter__": "for", "__len__": "len",
    "__copy__": "copy", "__deepcopy__": "copy", "__int__": "int", "__float__": "float",
}  # fmt: skip


def symbol_of(function: Function) -> str:
    return function.name.removeprefix("operator")


def as_operator(function: Function) -> Function | None:
    """It is None unless Python has this operator, and an object is among its operands."""
    owners = [kind for kind in function.parameters if isinstance(kind, Object)]
    table = {1: _UNARY, 2: _BINARY}.get(len(function.parameters), {})
    if not owners or not function.name.startswith("operator") or symbol_of(function) not in table:
        return None
    returns = None if symbol_of(function) in IN_PLACE else function.returns
    return replace(function, kind="operator", scope=owners[0].spelling, returns=returns)


def as_printer(function: Function, owner: Object) -> Function:
    return replace(
        function, kind="print", scope=owner.spelling, parameters=(owner,), returns=String()
    )


def is_reflected(function: Function) -> bool:
    """Whether the object stands on the right, as in `2 * purse`."""
    return not isinstance(function.parameters[0], Object)


def special_method(function: Function) -> str:
    if function.kind == "print":
        return "__str__"
    if len(function.parameters) == 1:
        return f"__{_UNARY[symbol_of(function)]}__"
    name = _BINARY[symbol_of(function)]
    if is_reflected(function) and symbol_of(function) in _COMPARING:
        mirrored = symbol_of(function).translate(str.maketrans("<>", "><"))
        return f"__{_COMPARING[mirrored]}__"
    return f"__r{name}__" if is_reflected(function) else f"__{name}__"


def expression(symbol: str, operands: list[str]) -> str:
    if symbol == "[]":
        return "{}[{}]".format(*operands)
    return symbol + operands[0] if len(operands) == 1 else f" {symbol} ".join(operands)
