"""Read a notebook, or its export as a script. Only the cells' kinds and texts decide a score."""

import ast
import json
import re
import warnings
from typing import Any

from grader.languages.protocol import Unreadable
from grader.model.notebook import SELF_CHECK, Cell
from grader.text import decode, unify_line_ends

MAX_PROSE = 4000
_MAX_CODE = 1024**2
_COST_OF_A_CELL = 20  # Even an empty cell takes work.
_EXPORTED_CELL = re.compile(r"^# (?:%%(.*)|In\[[ \d]*\]:)\n", re.MULTILINE)
# These only wrap the code below them. It is kept as Python, so that its lines can be shown.
_WRAPPING_MAGIC = re.compile(r"\A(\s*)(%%(?:time\b|prun\b|capture(?= *\n)))")
# In a cell of one line, Jupyter takes these as magics without their `%`.
_BARE_MAGIC = re.compile(r"\A(\s*)((?:cd|ls|mkdir|pip|conda|matplotlib) .*\s*)\Z")
_SELF_CHECK_CELL = re.compile(
    rf'(#.*\n)?import {SELF_CHECK}\n{SELF_CHECK}\.run\("([^"\\\n]|\\.)*"\)'
)
_PYTHON_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


def raw_cells(data: bytes) -> list[dict[str, Any]]:
    """The cells as Jupyter saved them, each with its source as one string. Raises Unreadable."""
    text = decode(data)
    if re.match(r"\s*<(!doctype|html)", text, re.IGNORECASE):
        raise Unreadable("a web page")
    if not text.strip():
        raise Unreadable("empty")
    if not re.match(r"\s*(\{|<<<<<<<)", text):
        return _cells_of_script(text)
    try:
        notebook = json.loads(text, strict=False)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        return [
            {**it, "source": unify_line_ends("".join(it.get("source", it.get("input")) or ""))}
            for it in cells
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        is_conflict = "\n<<<<<<<" in f"\n{text}"
        raise Unreadable("a notebook with a git conflict" if is_conflict else "damaged") from None


def _cells_of_script(text: str) -> list[dict[str, Any]]:
    _require_small(len(text))
    first, *rest = _EXPORTED_CELL.split(text)
    pairs = [("", first), *zip(rest[::2], rest[1::2], strict=True)]
    cells = []
    for label, body in pairs:
        # An export turns prose into comments, and `until` must still find the headings in them.
        for part in re.split(r"(?m)^(?=# #+ )", body):
            is_prose = "markdown" in (label or "") or part.startswith("# #")
            is_prose &= all(line.startswith("#") for line in part.split("\n") if line.strip())
            source = re.sub(r"(?m)^# ?", "", part) if is_prose else part
            if source.strip():
                kind = "markdown" if is_prose else "code"
                cells.append({"cell_type": kind, "source": source.strip("\n")})
    return cells


def read_cells(data: bytes) -> list[Cell]:
    """Raises Unreadable."""
    cells = raw_cells(data)
    code = (cell["source"] for cell in cells if cell.get("cell_type") == "code")
    _require_small(sum(map(len, code)) + _COST_OF_A_CELL * len(cells))
    return list(map(cell_from, cells))


def _require_small(code_size: int) -> None:
    """This comes before any parsing, which takes hundreds of times the memory of the text."""
    if code_size > _MAX_CODE:
        raise Unreadable("a notebook with over 1 MB of code")


def cell_from(raw: dict[str, Any]) -> Cell:
    source, count, outputs = raw["source"], raw.get("execution_count"), raw.get("outputs")
    if raw.get("cell_type") != "code":
        prose = re.sub(r"data:[\w/+]+;base64,[\w+/=]+", "picture", source)[:MAX_PROSE]
        return Cell("raw" if raw.get("cell_type") == "raw" else "markdown", prose)
    # A handout adds such cells to the template, which must still count as untouched.
    python = "\n" * source.count("\n") if _SELF_CHECK_CELL.fullmatch(source) else source
    python = python if _parses(python) else _without_magics(python)
    kinds = (
        [it.get("output_type") for it in outputs if type(it) is dict]
        if type(outputs) is list
        else []
    )
    is_valid, run_as = _parses(python), count if type(count) is int else None
    return Cell("code", source, python if is_valid else source, is_valid, run_as, "error" in kinds)


def _parses(source: str) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except _PYTHON_ERRORS:
        return False
    return True


def _without_magics(source: str) -> str:
    """Each line keeps its number."""
    from IPython.core.inputtransformer2 import TransformerManager

    source = _BARE_MAGIC.sub(r"\1%\2", _WRAPPING_MAGIC.sub(r"\1#\2", source))
    try:
        python: str = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call, unused-ignore]
    except (*_PYTHON_ERRORS, RuntimeError):
        return source
    leading = source[: len(source) - len(source.lstrip())].count("\n")
    python = "\n" * leading + python.strip("\n")
    return python + "\n" * (source.count("\n") - python.count("\n"))
