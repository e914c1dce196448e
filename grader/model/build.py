"""How a C or C++ assignment is compiled."""

from typing import Literal, NamedTuple

Sanitize = Literal["fail", "warn", "off"]


class BuildOptions(NamedTuple):
    sources: tuple[str, ...] = ()  # Provided files to compile with the work. By default, all.
    compiler: str = ""
    standard: str = ""
    flags: tuple[str, ...] = ()
    sanitize: Sanitize = "fail"
