import io
import random
import sys
from unittest import mock

import work
from work import ask, roll


def test_monkeypatch_input(monkeypatch):
    answers = iter(["x", "4"])
    monkeypatch.setattr("builtins.input", lambda prompt="": next(answers))
    assert ask() == 4


@mock.patch("builtins.input", side_effect=["5"])
def test_mock_input(typed):
    assert ask() == 5
    typed.assert_called_once_with("Number? ")


def test_stdin(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("6\n"))
    assert ask() == 6 and capsys.readouterr().out == "Number? "


def test_input_of_the_module():
    with mock.patch("work.input", create=True, return_value="7"):
        assert ask() == 7


def test_print():
    with mock.patch("builtins.print") as printed:
        work.quiet()
    printed.assert_not_called()


def test_own_function(monkeypatch):
    monkeypatch.setattr(work, "roll", lambda: 3)
    assert work.two_rolls() == 6
    monkeypatch.undo()
    with mock.patch.object(work, "roll", wraps=work.roll) as spy:
        assert 2 <= work.two_rolls() <= 12
    assert spy.call_count == 2


def test_constant_and_method(monkeypatch):
    monkeypatch.setattr("work.SIDES", 1)
    assert roll() == 1
    monkeypatch.setattr(work.Die, "face", lambda self: self.bonus + 1)
    assert work.Die().score() == 11
    with mock.patch.object(work.Die, "face", return_value=2):
        assert work.Die().score() == 2
    monkeypatch.undo()
    assert work.Die().score() == 0 and "face" in vars(work.Die) and vars(work)["SIDES"] == 6


def test_library():
    with mock.patch("random.randint", return_value=40):
        assert roll() == 40
    with mock.patch("work.random.randint", return_value=50):
        assert roll() == 50
    assert roll() < 40


def test_seed():
    random.seed(3)
    expected = [random.randint(1, 6) for _ in range(5)]
    for _ in range(2):
        random.seed(3)
        assert [roll() for _ in range(5)] == expected


def test_open_argv_and_variables(monkeypatch):
    monkeypatch.setenv("GREETING", "hi")
    monkeypatch.setattr(sys, "argv", ["work.py", "notes"])
    with (
        mock.patch("builtins.open", mock.mock_open(read_data="text")),
        mock.patch("os.path.exists", return_value=True),
    ):
        assert work.setting() == ("hi", "text")


def test_iterating_a_mock():
    with mock.patch("builtins.open", mock.mock_open(read_data="a\nb")):
        assert work.lines() == ["a\n", "b"]


def test_recursion_limit():
    sys.setrecursionlimit(5000)
    assert work.depth(2000) == 2000
