"""The parts of a notebook that only a marker needs: whole prose, pictures and saved output."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from grader.languages.notebook.reading import MAX_PROSE, raw_cells
from grader.text import printable

from .sheet import CellExtras, Picture

_SVG = "image/svg+xml"  # In an <img>, a browser runs none of its scripts.
_INLINE = re.compile(r"data:(image/[\w.+-]+);base64,([\w+/=]+)")
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


def extras_of_cells(notebook: bytes) -> list[CellExtras]:
    return [_extras_of(cell) for cell in raw_cells(notebook)]


def was_shown_in_part(cells: list[CellExtras]) -> bool:
    """Whether the work that format 1 stored lacks something that the student wrote or drew."""
    return any(cell.pasted or len(cell.prose) > MAX_PROSE for cell in cells)


def _extras_of(cell: dict[str, Any]) -> CellExtras:
    if cell.get("cell_type") == "code":
        saved = cell.get("outputs")
        return CellExtras(outputs=_joined(map(_output, saved if isinstance(saved, list) else ())))
    pasted = [Picture(*found) for found in _INLINE.findall(cell["source"])]
    prose = _INLINE.sub("picture", cell["source"])
    for name, forms in _mapping(cell.get("attachments")).items():
        if picture := _picture(_mapping(forms)):
            pasted.append(picture)
        else:
            prose += f"\n(The attachment {name} cannot be shown.)"
    return CellExtras(printable(prose), pasted)


def _output(saved: object) -> str | Picture:
    output = _mapping(saved)
    forms = _mapping(output.get("data"))
    if output.get("output_type") == "error":
        return _text(f"{output.get('ename')}: {output.get('evalue')}\n")
    if not forms:
        return _text(output.get("text"))
    # A rich object's plain form may be only its class's name, as in <IPython.core.display.HTML>.
    texts = [_text(forms[kind]) for kind in sorted(forms, reverse=True) if kind.startswith("text/")]
    telling = next((text for text in texts if not text.startswith("<IPython.")), None)
    return _picture(forms) or f"{telling or '(This output cannot be shown.)'}\n"


def _joined(outputs: Iterator[str | Picture]) -> list[str | Picture]:
    """Jupyter splits printed text wherever it happened to be flushed."""
    joined: list[str | Picture] = []
    for output in outputs:
        if joined and isinstance(output, str) and isinstance(joined[-1], str):
            joined[-1] += output
        else:
            joined.append(output)
    return joined


def _picture(forms: dict[str, Any]) -> Picture | None:
    kind = next((kind for kind in forms if re.fullmatch(r"image/[\w.+-]+", kind, re.ASCII)), None)
    if kind is None:
        return None
    content = _text(forms[kind])
    if kind == _SVG and "<" in content:
        content = base64.b64encode(content.encode()).decode()
    return Picture(kind, "".join(content.split()))


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    """Jupyter saves a text whole, or as a list of lines."""
    parts = value if isinstance(value, list) else [value or ""]
    return printable(_COLOURS.sub("", "".join(map(str, parts))))
