"""About."""
LIMIT = 10  # wrong: LIMIT = 11
NAMES, ENABLED, log = ("a", "b"), True, [0]

def double(x):
    log.append(x)  # wrong: pass
    return 2 * x
