import functools


def apply(f, items): return [f(x) for x in items]
def compose(f, g):
    return lambda x: f(g(x))  # wrong: return lambda x: g(f(x))
def oldest(all):
    return max(all, key=lambda each: each.age)  # wrong: return all[0]
def notify(mailer):
    mailer.send("hi", to=["a"])  # wrong: mailer.send("hi")
def save(stream): print("saved", file=stream)
def twice(f):
    return functools.wraps(f)(lambda *args: 2 * f(*args))
class Positive:
    def __set__(self, instance, value):
        if value < 0: raise ValueError
def read(file):
    with file: return file.read()
