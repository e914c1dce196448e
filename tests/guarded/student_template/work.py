def double(number):
    pass


def total(values):
    pass
