import json
import logging
import sys
import warnings


class BankError(ValueError): pass

class Overdrawn(BankError):
    def __init__(self, amount):
        super().__init__(f"short by {amount}")
        self.amount = amount

def withdraw(amount):
    if amount < 0:
        sys.exit(2)
    raise Overdrawn(amount)  # wrong: raise BankError(amount)

def load(text): return json.loads(text)

def old():
    logging.getLogger("bank").info("used %d", 1)  # wrong: pass
    warnings.warn("going soon", DeprecationWarning)  # wrong: pass
