def twice(y):
    return y * 3
