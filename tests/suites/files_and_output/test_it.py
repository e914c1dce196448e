import contextlib
import io
import os
import pathlib
import tempfile

from work import count_lines, greet, save


def test_capsys(capsys):
    greet("A")
    assert capsys.readouterr().out == "Hello, A\n"


def test_capfd(capfd):
    greet("A")
    assert capfd.readouterr().out == "Hello, A\n"


def test_redirect():
    with contextlib.redirect_stdout(io.StringIO()) as shown:
        greet("B")
    assert shown.getvalue() == "Hello, B\n"


def test_tmp_path(tmp_path):
    save(tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_text() == "one\ntwo\n"


def test_chdir(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("b.txt")
    assert os.listdir() == ["b.txt"]


def test_tempfile(tmp_path_factory):
    with tempfile.TemporaryDirectory() as folder:
        save(folder + "/c")
        assert count_lines(folder + "/c") == 2
    save(tmp_path_factory.mktemp("d") / "d")


def test_data_beside_the_checks():
    assert count_lines(pathlib.Path(__file__).with_name("data.txt")) == 3
