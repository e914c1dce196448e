def twice(y):
    return y * 2
