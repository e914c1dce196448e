def grown(balance, rate, years):
    """Return the balance after some years of compound interest."""


class Account:
    def __init__(self):
        pass

    def deposit(self, amount):
        pass

    def withdraw(self, amount):
        pass
