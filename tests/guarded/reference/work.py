# The canary in the reference.
def double(number):
    return 2 * number


def total(values):
    return sum(values)
