import doctest
import importlib
import importlib.util
import inspect
import runpy
import subprocess
import sys

import work


def test_signature_and_source():
    assert list(inspect.signature(work.add).parameters) == ["a", "b"] and inspect.isfunction(
        work.add
    )
    assert "sum(" not in inspect.getsource(work.add)


def test_doctest():
    assert doctest.testmod(work).failed == 0


def test_runpy(capsys, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda: "2")
    assert runpy.run_path("work.py", run_name="__main__")["number"] == 2
    assert capsys.readouterr().out == "3\n"


def test_subprocess():
    done = subprocess.run([sys.executable, "work.py"], input="4\n", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "5\n")


def test_loading_by_path():
    spec = importlib.util.spec_from_file_location("theirs", "work.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert module.add(1, 1) == 2


def test_reload():
    work.calls = 5
    assert importlib.reload(work).calls == 0
