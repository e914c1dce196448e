"""Read what `support.c` reports when a program goes wrong, and say what the code did."""

import re
import signal
from typing import NamedTuple

FINDING, WARNING = r"\nfairdeal-finding\|", r"\nfairdeal-warning\|"
NOTE = r"\nfairdeal-note\|"  # It says where memory was allocated, or an exception thrown.
_SIDES = {
    "after": "past the end of an array",
    "before": "before the start of an array",
    "outside": "outside the array",
}
# Each row has a pattern, the kind of mistake, and what the code did. The first match counts.
_MEANINGS = (
    (r"^address\|(allocation-size-too-big|out-of-memory|calloc-overflow)|std::bad_alloc", "memory", ""),
    (r"^address\|heap-use-after-free", "freed", "used memory that it had already freed"),
    (r"^address\|stack-use-after", "scope", "used a local variable that no longer exists"),
    (r"^address\|double-free", "freed twice", "freed the same memory twice"),
    (r"^address\|bad-free", "", "freed memory that was not allocated with `malloc` or `new`"),
    (r"^address\|(alloc-dealloc|new-delete-type)", "mismatch", "freed memory with a type, or in a way, that it was not allocated with"),
    (r"^address\|\S*param-overlap", "", "copied between two places that overlap"),
    (r"[Ii]ndex (-\d+) out of bounds for type '[^[]*\[(\d+)", "bounds", r"used the index \1, before the start of an array of \2 items"),
    (r"[Ii]ndex (\d+) out of bounds for type '[^[]*\[(\d+)", "bounds", r"used the index \1, past the end of an array of \2 items"),
    (r"[Ii]ndex (-?\d+) out of bounds", "bounds", r"used the index \1, outside the array"),
    (r"^null\||null pointer", "null", "followed a null pointer"),
    (r"reached the end of a value-returning function", "return", "reached the end of a function without returning a value"),
    (r"length array bound evaluates to non-positive value (\S+)", "", r"made an array of \1 items"),
    (r"^overflow\||integer overflow|[Nn]egation of", "overflow", "computed a number that is too large for its type (an overflow)"),
    (r"^stack\|", "stack", "ran out of stack space"),
    (r"Assertion '.*(__n < |__pos <|size\(\)).*' failed", "bounds", "used an index past the end of a vector or string"),
    (r"Assertion '.*empty\(\).*' failed", "", "took an item from a container that is empty"),
    (r"Assertion `(.*)' failed", "", r"failed its own `assert(\1)`"),
    (r"throwing an instance of '(.*)'\n\s+what\(\):\s+(.*)", "", r"threw `\1` (\2), which nothing caught"),
    (r"throwing an instance of '(.*)'", "", r"threw `\1`, which nothing caught"),
    (rf"^signal\|{signal.SIGFPE:d}\|", "", "divided by zero"),
    (rf"^signal\|({signal.SIGSEGV:d}|{signal.SIGBUS:d})\||^address\|", "", "used memory that it has no right to use (a segmentation fault)"),
    (rf"^signal\|{signal.SIGABRT:d}\|", "", "was aborted"),
)  # fmt: skip


class Finding(NamedTuple):
    kind: str
    deed: str  # It completes "Your code".
    addresses: list[str]  # The innermost comes first.


def read_finding(text: str, errors: str) -> Finding | None:
    """`errors` is what the program had written to standard error before."""
    match = re.search(rf"(?:{FINDING}|{WARNING})(.*\|)([0-9a-f ]*)$", text, re.MULTILINE)
    if match is None:
        return None
    about, addresses = match[1], match[2].split()
    if about.startswith("undefined|"):
        return Finding("undefined", "", addresses)
    if about.startswith("stack|") and len(addresses) > 2 * len(set(addresses)):
        return Finding("recursion", "called itself without end", list(dict.fromkeys(addresses)))
    if overrun := re.match(r"address\|\S*-(?:over|under)flow (read|write) (\w+)", about):
        deed = "read" if overrun[1] == "read" else "wrote"
        return Finding("bounds", f"{deed} {_SIDES.get(overrun[2], '')}", addresses)
    if about.startswith(f"signal|{signal.SIGABRT:d}|"):
        about += errors[-600:]
    for pattern, kind, deed in _MEANINGS:
        if meaning := re.search(pattern, about):
            return Finding(kind, meaning.expand(deed), addresses)
    return Finding("", "crashed", addresses)
