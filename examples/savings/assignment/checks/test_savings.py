import pytest
from savings import Account, grown


def test_grown_one_year():
    """Adds one year's interest"""
    assert grown(200, 5, 1) == pytest.approx(210)


def test_grown_compounds():
    """Adds interest on the interest"""
    assert grown(1000, 10, 3) == pytest.approx(1331)


class TestAccount:
    def test_deposits(self):
        """Adds up deposits"""
        account = Account()
        account.deposit(10)
        account.deposit(5)
        assert account.balance == 15

    def test_history(self):
        """Keeps a history of its own"""
        Account().deposit(99)
        account = Account()
        account.deposit(10)
        account.withdraw(4)
        assert account.history == [10, -4]

    @pytest.mark.hint("Look at the balance before you change anything.")
    def test_overdraft(self):
        """Refuses to take out more than there is"""
        account = Account()
        account.deposit(10)
        with pytest.raises(ValueError):
            account.withdraw(11)
        assert account.balance == 10
