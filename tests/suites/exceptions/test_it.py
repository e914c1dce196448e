import json
import unittest

import pytest
from work import BankError, Overdrawn, load, old, withdraw


def test_raises():
    with pytest.raises(Overdrawn, match=r"short by \d") as caught:
        withdraw(5)
    assert (
        caught.type is Overdrawn
        and caught.value.args == ("short by 5",)
        and caught.value.amount == 5
    )


def test_except():
    try:
        withdraw(1)
    except (KeyError, BankError) as error:
        assert isinstance(error, ValueError) and str(error) == "short by 1"


def test_standard():
    with pytest.raises(json.JSONDecodeError, match="line 1"):
        load("{")
    with pytest.raises(SystemExit) as caught:
        withdraw(-1)
    assert caught.value.code == 2


def test_warning():
    with pytest.warns(DeprecationWarning, match="soon"):
        old()


def test_logs(caplog):
    with caplog.at_level("INFO"):
        old()
    assert caplog.messages == ["used 1"]


class TestBank(unittest.TestCase):
    def test_raises(self):
        with self.assertRaisesRegex(Overdrawn, "short") as caught:
            withdraw(2)
        self.assertEqual(caught.exception.args, ("short by 2",))
        self.assertRaises(BankError, withdraw, 3)
