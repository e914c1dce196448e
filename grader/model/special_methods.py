"""The special methods and names that a proxy passes on to the object in the other process."""


def _dunders(words: str) -> frozenset[str]:
    return frozenset(f"__{word}__" for word in words.split())


_BINARY = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
COMPARISONS = _dunders("eq ne lt le gt ge contains")
ARITHMETIC = _dunders(
    " ".join(prefix + word for word in _BINARY.split() for prefix in ("", "r", "i"))
)
ON_EVERY_OBJECT = _dunders("repr str format dir")
SPECIALS = (COMPARISONS | ARITHMETIC | ON_EVERY_OBJECT) | _dunders(
    "call hash bool len iter next reversed getitem setitem delitem enter exit neg pos abs invert"
    " int float complex index round trunc floor ceil bytes fspath get set delete set_name"
)
_FORWARDED_DUNDERS = SPECIALS | _dunders("init name qualname doc dict members match_args")
ON_CLASSES = _dunders("call iter len getitem contains reversed")


def stays_local(name: str) -> bool:
    """Python and pytest probe objects for these; the other side must not answer."""
    if name.startswith("__") and name.endswith("__"):
        return name not in _FORWARDED_DUNDERS
    return name.startswith(("_pytest", "pytestmark", "_is_coroutine", "with_traceback", "add_note"))
