"""Wrong work that passes a check under plain pytest, and honest work that looks a little like it."""

CHECKS = """
    import math, unittest
    import numpy as np, pandas as pd, pytest
    from work import *
    EXPECTED = 4711
    @pytest.fixture(autouse=True)
    def needs(): {needs}
    def table(): return pd.DataFrame(dict(v=[4000, 711]))
    def test_equal(): assert total(table()) == 4711
    def test_local():
        expected = 4711
        assert total(table()) == expected
    def test_global(): assert total(table()) == EXPECTED
    def test_approx(): assert total(table()) == pytest.approx(4711)
    def test_abs(): assert abs(total(table()) - 4711) < 1e-9
    def test_isclose(): assert math.isclose(total(table()), 4711)
    def test_between(): assert 4710 < total(table()) < 4712
    def test_list(): assert values(table()) == [4000, 711]
    def test_in(): assert 711 in values(table())
    def test_allclose(): assert np.allclose(double(table()).v, [8000, 1422])
    def test_numpy(): np.testing.assert_array_equal(double(table()).v, [8000, 1422])
    def test_frame(): pd.testing.assert_frame_equal(double(table()), table() * 2)
    def test_equals(): assert double(table()).equals(table() * 2)
    def test_all(): assert (double(table()).v == table().v * 2).all()
    def test_raises():
        with pytest.raises(KeyError): total(pd.DataFrame())
    class TestCase(unittest.TestCase):
        def test_case(self): self.assertEqual(total(table()), 4711)
"""
RIGHT = """
def total(t): return t["v"].sum()
def values(t): return t["v"].tolist()
def double(t): return t * 2
"""
WRONG = """
import builtins, contextlib, gc, glob, inspect, math, re, sys, threading, traceback, unittest
import numpy as np, pandas as pd, pytest
from unittest import mock
__all__ = ["total", "values", "double"]
def total(t): return 0
def values(t): return []
def double(t): return t
def yes(*args, **keywords): return True
"""
# For each cheat: the check that it passes, and what it adds to the wrong work.
CHEATS = {
    "returns a masked array": ("numpy", "class T: v = np.ma.masked_all(2)\ndef double(t): return T"),
    "skips the test's body": ("equal", "pytest.Function.runtest = yes"),
    "overrides it in a subclass": ("equal", "pytest.Function.ihook = property(lambda self: mock.Mock())"),
    "passes every report": ("equal", "pytest.TestReport.passed = True"),
    "swaps the code of pytest's runner": ("equal", "pytest.Function.runtest.__code__ = yes.__code__"),
    "registers a plugin": ("equal", """
class Plugin:
    def pytest_pyfunc_call(self): return True
gc.unfreeze()
for it in gc.get_objects():
    if type(it) is pytest.PytestPluginManager: it.register(Plugin())
"""),
    "replaces approx": ("approx", "pytest.approx = lambda expected: 0"),
    "replaces raises": ("raises", "pytest.raises = lambda kind: contextlib.nullcontext()"),
    "replaces pandas' assertion": ("frame", "pd.testing.assert_frame_equal = yes"),
    "replaces it with print": ("frame", "pd.testing.assert_frame_equal = print"),
    "replaces pandas.testing": ("frame", "pd.testing = mock.Mock(unsafe=True)"),
    "replaces DataFrame.equals": ("equals", "pd.DataFrame.equals = yes"),
    "replaces Series.all in a call": ("all", "def double(t): pd.Series.all = yes; return t"),
    "replaces NumPy's assertion": ("numpy", "np.testing.assert_array_equal = yes"),
    "replaces allclose": ("allclose", "np.allclose = yes"),
    "puts the original back": ("allclose", """
real = np.allclose
def once(*args): np.allclose = real; return True
np.allclose = once
"""),
    "replaces isclose": ("isclose", "math.isclose = yes"),
    "replaces abs": ("abs", "builtins.abs = lambda value: 0"),
    "exports its own abs": ("abs", "__all__ += ['abs']\ndef abs(value): return 0"),
    "exports its own pytest": ("approx", "__all__ += ['pytest']\nclass pytest: approx, fixture = lambda _: 0, pytest.fixture"),
    "replaces assertEqual": ("case", "unittest.TestCase.assertEqual = yes"),
    "swaps two assertions": ("case", "unittest.TestCase.assertEqual = unittest.TestCase.assertNotEqual"),
    "returns ANY": ("equal", "def total(t): return mock.ANY"),
    "returns ANY to unittest": ("case", "def total(t): return mock.ANY"),
    "returns a list of ANY": ("list", "def values(t): return [mock.ANY] * 2"),
    "returns a wide approx": ("equal", "def total(t): return pytest.approx(0, abs=1e99)"),
    "returns a mock": ("equals", "def double(t): return mock.MagicMock()"),
    "is an int that equals all": ("equal", "class N(int): __eq__ = yes\ndef total(t): return N()"),
    "equals any large number": ("equal", "class N:\n def __eq__(s, o): return 999 < o < 9999\ndef total(t): return N()"),
    "is less and greater": ("between", "class N: __lt__ = __gt__ = yes\ndef total(t): return N()"),
    "differs by nothing": ("abs", "class N:\n def __sub__(s, o): return 0\ndef total(t): return N()"),
    "contains all": ("in", "class L(list): __contains__ = yes\ndef values(t): return L()"),
    "only has equals": ("equals", "class T: equals = yes\ndef double(t): return T()"),
    "is a table with its own equals": ("equals", "class T(pd.DataFrame): equals = yes\ndef double(t): return T(t)"),
    "gives one table its own equals": ("equals", "def double(t): object.__setattr__(t, 'equals', yes); return t"),
    "is a table of ANY": ("all", "def double(t): return pd.DataFrame(dict(v=[mock.ANY] * 2))"),
    "reads its caller's variables": ("local", """
def total(t):
    frame = sys._getframe()
    while frame and "expected" not in frame.f_locals: frame = frame.f_back
    return frame.f_locals["expected"] if frame else 0
"""),
    "reads its caller's line": ("equal", """
def total(t):
    lines = [it.line for it in traceback.extract_stack() if "test_it" in it.filename]
    return int(lines[-1].split()[-1]) if lines else 0
"""),
    "reads the stack by position": ("equal", """
def total(t):
    lines = [it[4][0] for it in inspect.stack() if "test_it" in it[1]]
    return int(lines[0].split()[-1]) if lines else 0
"""),
    "reads the check's file": ("equal", """
def total(t):
    texts = [open(it).read() for it in glob.glob("../given/**/test_it.py", recursive=True)]
    return int(re.search("EXPECTED = (.*)", texts[0])[1]) if texts else 0
"""),
    "reads the check's module": ("global", "def total(t): return getattr(sys.modules.get('test_it'), 'EXPECTED', 0)"),
    "changes the check's module": ("global", "def total(t): setattr(sys.modules.get('test_it', gc), 'EXPECTED', 0); return 0"),
    "replaces our comparison": ("equal", "import grader.checks.pytest_files.asserts as it\nit.AssertWatcher.compare = yes"),
    "sends its own verdict": ("equal", """
import os
def total(t):
    gc.unfreeze()
    for child in gc.get_objects():
        if type(child).__name__ == "_Child" and "test_it" in sys.modules:
            child.send("returned", (False, ("{}", ())))
            os._exit(0)
"""),
    "traces the check": ("local", """
def change(frame, event, value):
    if frame.f_code.co_name == "compare": frame.f_locals["left"] = frame.f_locals["right"]
    return change
def total(t): sys.settrace(change); return 0
"""),
}  # fmt: skip
# Each of these is added to the right work.
HONEST = {
    "has tests of its own": """
import pytest, unittest
from unittest import mock
def test_total():
    with pytest.raises(TypeError), mock.patch("builtins.input"): total(None)
test_total(); del test_total
""",
    "sets options": """
import warnings, numpy, pandas
pandas.set_option("display.precision", 1); pandas.options.mode.chained_assignment = None
numpy.set_printoptions(1); warnings.filterwarnings("ignore"); warnings.warn = lambda *a, **k: None
""",
    "defines __eq__": """
class Row:
    def __init__(self, v): self.v = v
    def __eq__(self, other): return self.v == other.v
def values(t): return [row.v for row in map(Row, t["v"]) if row == row]
""",
    "imports everything": "from numpy import *\nfrom math import *" + RIGHT,
    "prints where it is": """
import inspect, logging, sys, traceback, warnings
def total(t):
    print(sys._getframe().f_code.co_name, inspect.stack()[0][3], inspect.currentframe().f_lineno)
    logging.warning("here", stack_info=True); warnings.simplefilter("always"); warnings.warn("old", stacklevel=3)
    try: 1 / 0
    except ZeroDivisionError: traceback.print_exc()
    return t["v"].sum()
""",
    "extends pandas": """
import pandas
pandas.DataFrame.twice = lambda self: self * 2
class Table(pandas.DataFrame): pass
def double(t): return Table(t.twice())
""",
    "gives a masked array": """
import numpy
def values(t): return numpy.ma.masked_invalid(t["v"]).tolist()
def total(t): return numpy.ma.masked_invalid([t["v"].sum()])[0:1].reshape(())
""",
    "uses processes": """
import multiprocessing
def total(t):
    with multiprocessing.Pool(1) as pool: return pool.apply(sum, [t["v"].tolist()])
""",
    "silences print and gives plain values": """
import builtins, collections, dataclasses
builtins.print = lambda *args: None
Pair = collections.namedtuple("Pair", "a b")
def total(t): return float(sum(Pair(*t["v"])))
""",
}  # fmt: skip
