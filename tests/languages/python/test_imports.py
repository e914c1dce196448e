"""When the student's modules are imported, and from what."""

import pytest
from support import outcomes

RIGHT = "LEVEL = 1\ndef f(): return 1\ndef g(): return 2"


@pytest.mark.parametrize(
    "checks",
    [
        "def test_it():\n change()\n import work\n assert work.f() == 5",
        "import other\ndef test_it():\n change()\n import work\n assert work.f() == 5",
        "import importlib, work\ndef test_it():\n change()\n assert importlib.reload(work).f() == 5",
        "change()\nimport work\ndef test_it(): assert work.f() == 5",
    ],
)
def test_a_file_that_a_check_has_changed_is_read_again(make, checks):
    change = "def change(): open('work.py', 'w').write('def f(): return 5')\n"
    twice = f"{change}{checks}\ndef test_again(): test_it()"
    result = make(twice, files="work.py, other.py").grade({"work.py": RIGHT, "other.py": ""})
    assert set(outcomes(result).values()) == {"passed"}


@pytest.mark.parametrize(
    "body",
    [
        "assert f() == 1",
        "pass",
        "open('work.py', 'w').write('def f(): return 5'); assert f() == 1",
        "os.remove('work.py'); assert f() == 1",
        "os.mkdir('in'); monkeypatch.chdir('in'); assert f() == 1",
        "monkeypatch.setattr('builtins.exec', None); assert f() == 1",
        "monkeypatch.setattr(work, 'LEVEL', 5); assert work.LEVEL == 5",
        "assert other.work.LEVEL == 7",
        "run_program('work.py'); assert f() == 1",
    ],
)
def test_the_import_is_done_before_the_check_begins(make, body):
    checks = f"""
        import os, pytest, work, other
        from grader import run_program
        from work import f
        @pytest.mark.parametrize("number", range(3))
        def test_it(number, monkeypatch): {body}
    """
    assignment = make(checks, files="work.py, other.py")
    other = "import work\nwork.LEVEL = 7" if "other" in body else ""
    result = assignment.grade({"work.py": RIGHT, "other.py": other})
    assert list(outcomes(result).values()) == ["passed"] * 3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["array.py", "select.py"])
def test_a_patch_of_sockets_imports_no_file_of_the_students(make, name):
    checks = """
        from unittest import mock
        import work
        def test_it():
            with mock.patch("socket.socket"):
                assert work.f() == 1
    """
    assert make(checks).grade({"work.py": RIGHT, name: "[][0]"}).score == 10
