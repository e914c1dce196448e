"""In a notebook, our sentences name cells, and other people's sentences stay as they are."""

import typing

import pytest
from support import notebook

from grader.feedback.doubts import describe_doubt
from grader.model.doubt import Doubt, DoubtKind


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cell", "wanted"),
    [
        (
            "def f(a):\n    raise ValueError('Expected 2 fields in line 5, saw 3')",
            "at cell 2, line 2: Expected 2 fields in line 5, saw 3",
        ),
        ("def f(a):\n    sorted(a)\n    return a[:1]", "Cell 2, line 2 works out a value"),
        ("def f(a):\nreturn a", "after function definition on line 1"),
        ("def f(a):\n    while True:\n        pass", "the loop on cell 2, line 2"),
    ],
)
def test_a_place_is_named_by_its_cell(make, cell, wanted):
    checks = "def test_it():\n    from work import f\n    assert f([2, 1]) == [1, 2]"
    assignment = make(checks, files="work.ipynb", limits="{cpu_seconds: 0.5}")
    work = notebook(f"# %%\nx = 1\n# %%\n{cell}")
    assert wanted in assignment.only({"work.ipynb": work}).message


@pytest.mark.parametrize("kind", typing.get_args(DoubtKind))
def test_every_doubt_has_its_sentence(kind):
    assert describe_doubt(Doubt(kind, ("{x}",))).endswith(".")
