from savings import Account


def test_emptying_the_account():
    account = Account()
    account.deposit(8)
    account.withdraw(8)
    assert account.balance == 0
