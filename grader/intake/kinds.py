"""Tell what sort of file arrived."""

import re

_ARCHIVE_NAME = re.compile(r"\.(zip|tar|tgz|tbz2?|txz|tar(-\d+| ?\(\d+\))?\.(gz|bz2|xz))$", re.I)
_BY_EXTENSION = {
    "a Word document": "doc docx odt",
    "a Pages document": "pages",
    "a PDF": "pdf",
    "a rich-text document": "rtf",
    "a RAR archive": "rar",
    "a 7-Zip archive": "7z",
    "a Jupyter notebook": "ipynb",
    "a picture": "png jpg jpeg gif heic",
    "a web page": "html htm",
    "a shortcut": "lnk url",
    "compiled Python": "pyc",
    "compiled Java": "class jar",
}
_BY_START = {
    b"%PDF-": "a PDF",
    b"{\\rtf": "a rich-text document",
    b"Rar!\x1a": "a RAR archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"\xd0\xcf\x11\xe0": "a Word document",
    b"PK\x03\x04": "a Word document or a zip",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}


def kind_by_name(name: str) -> str | None:
    extension = name.rpartition(".")[2].lower()
    return next((kind for kind, ends in _BY_EXTENSION.items() if extension in ends.split()), None)


def kind_by_content(data: bytes) -> str | None:
    return next((kind for start, kind in _BY_START.items() if data.startswith(start)), None)


def has_archive_name(name: str) -> bool:
    return bool(_ARCHIVE_NAME.search(name))


def is_unsupported_archive(name: str) -> bool:
    return name.lower().endswith((".rar", ".7z", ".zst"))
