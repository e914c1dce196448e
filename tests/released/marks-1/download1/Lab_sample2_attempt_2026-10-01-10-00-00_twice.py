def twice(x):
    return x
