"""Keep compiled templates on disk, as Python keeps compiled modules.

Compiling the report's templates takes longer than running a small assignment's checks.
"""

import contextlib
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from grader.files import write_whole


class TemplateCache(jinja2.BytecodeCache):
    """A cache that cannot be read or written only makes the run slower."""

    def __init__(self, folder: Path, settings: Path) -> None:
        """`settings` is the source file that sets Jinja's options and filters."""
        self._folder = folder
        self._settings = f"{jinja2.__version__}\n{settings.read_text('utf-8')}"

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(self._settings + source)

    def load_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(Exception):
            bucket.bytecode_from_string((self._folder / bucket.key).read_bytes())

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(Exception):
            write_whole(self._folder / bucket.key, bucket.bytecode_to_string())
