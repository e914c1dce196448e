"""What is read from a file's syntax tree."""

from grader.checks.source.parsing import imported_names

SOURCE = b"""
import a.b as c, d
from e import f
from . import g
from ..h import i
def late():
    import j
"""


def test_imports_are_listed_as_written():
    at_the_top = ["a.b", "d", "e", "e.f", ".", ".g", "..h", "..h.i"]
    assert list(imported_names(SOURCE, top_level_only=True)) == at_the_top
    assert list(imported_names(SOURCE)) == [*at_the_top, "j"]


def test_a_file_with_a_syntax_error_imports_nothing():
    assert list(imported_names(b"import a\nif")) == []
