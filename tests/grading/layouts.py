"""Assignments in many layouts, with a canary in all that only their hidden checks use.

Each way gives a visible and a hidden check some text, and asserts `size(text)`. In a way's
lines, `@` becomes its number, so that several ways fit into one assignment.
"""

import random
from typing import NamedTuple

from support import notebook

CANARY = "CANARY"
HEAD = "import glob, json, os, sys, unittest\nfrom pathlib import Path\nimport pytest\n"
HEAD += "HERE = Path(__file__).parent\n"


class Way(NamedTuple):
    shown: str  # These two are whole checks, or else expressions for the text.
    hidden: str
    files: dict = {}
    helper: str = ""
    conftest: str = ""
    top: str = ""  # It stands above both checks.
    needs_reference: bool = False  # The source alone does not show whose a file is.


def by_name(check, name, path):
    return (
        f"@pytest.mark.parametrize('name', ['{name}'])\ndef {check}(name): assert size({path}) == 6"
    )


def in_a_loop(check, paths):
    return f"def {check}():\n    assert [size(open(path).read()) for path in {paths}] == [6]"


WAYS = {
    "a pattern": Way(
        by_name("test_v@", "small@", "(HERE / f'{name}.csv').read_text()"),
        by_name("test_h@", "exam@", "(HERE / f'{name}.csv').read_text()"),
        {"small@.csv": "public", "exam@.csv": CANARY},
    ),
    "a longer name": Way(
        "(HERE / 'sample_scores@.txt').read_text()",
        "(HERE / 'scores@.txt').read_text()",
        {"sample_scores@.txt": "public", "scores@.txt": CANARY},
    ),
    "equal names": Way(
        "(HERE / 'open@' / 'in.txt').read_text()",
        "open(os.path.join(os.path.dirname(__file__), 'shut@', 'in.txt')).read()",
        {"open@/in.txt": "public", "shut@/in.txt": CANARY},
    ),
    "an output of the same name": Way(
        "def test_v@():\n    Path('out@.txt').write_text('public')\n    assert size(open('out@.txt').read()) == 6",
        "(HERE / 'out@.txt').read_text()",
        {"out@.txt": CANARY},
        needs_reference=True,
    ),
    "folders": Way(
        in_a_loop("test_v@", "sorted((HERE / 'a@').glob('*.txt'))"),
        in_a_loop("test_h@", "glob.glob(str(HERE / 'b@' / '*.txt'))"),
        {"a@/1.txt": "public", "b@/2.txt": CANARY},
    ),
    "a filtered listing": Way(
        in_a_loop("test_v@", "[it for it in (HERE / 'all@').iterdir() if it.name < 'm']"),
        in_a_loop("test_h@", "[it for it in (HERE / 'all@').iterdir() if it.name > 'm']"),
        {"all@/a.txt": "public", "all@/z.txt": CANARY},
        needs_reference=True,
    ),
    "a helper that reads": Way(
        "aid.read@('one')",
        "aid.read@('two')",
        {"data@/one.txt": "public", "data@/two.txt": CANARY},
        helper="DATA@ = HERE / 'data@'\ndef read@(name): return (DATA@ / (name + '.txt')).read_text()",
    ),
    "a list of files": Way(
        "(HERE / f'{chr(112)}@.dat').read_text()",
        "(HERE / json.loads((HERE / 'index@.json').read_text())[0]).read_text()",
        {"p@.dat": "public", "q@.dat": CANARY, "index@.json": '["q@.dat"]'},
        needs_reference=True,
    ),
    "read on import": Way(
        "aid.FIRST@",
        "aid.SECOND@",
        {"first@.txt": "public", "second@.txt": CANARY},
        helper="FIRST@ = (HERE / 'first@.txt').read_text()\nwith open(HERE / 'second@.txt') as file@:\n    SECOND@ = file@.read()",
    ),
    "beside the documents": Way(
        "(HERE.parent / 'data' / 'up@.txt').read_text()",
        "(HERE.parent / 'answers@.md').read_text()",
        {"../data/up@.txt": "public", "../answers@.md": CANARY},
        needs_reference=True,
    ),
    "fixtures": Way(
        "def test_v@(easy@):\n    hard@ = easy@\n    assert size(hard@) == 6, 'hard@'",
        "def test_h@(hard@): assert size(hard@) == 6",
        conftest=f"@pytest.fixture\ndef easy@(): return 'public'\n# {CANARY}\n@pytest.fixture\ndef hard@(): return '{CANARY}'",
    ),
    "a parameter named like a fixture": Way(
        "@pytest.mark.parametrize('text@', ['public'])\ndef test_v@(text@): assert size(text@) == 6",
        "def test_h@(text@): assert size(text@) == 6",
        conftest=f"@pytest.fixture(params=['{CANARY}'])\ndef text@(request): return request.param",
    ),
    "lists in a helper": Way(
        "EASY@[0]",
        "HARD@[0]",
        helper=f"EASY@ = ['public']; HARD@ = []\n\n# It is {CANARY}.\n\nfor _@ in range(1):\n    HARD@.append('{CANARY}')\nassert HARD@",
        top="from aid import EASY@, HARD@",
    ),
    "a name that two files define": Way(
        "TEXT@", "aid.TEXT@", helper=f"TEXT@ = '{CANARY}'", top="TEXT@ = 'public'"
    ),
    "a module of its own": Way(
        "def test_v@():\n    from few@ import TEXT\n    assert size(TEXT) == 6",
        "def test_h@(many@): assert size(many@) == 6",
        {"few@.py": "TEXT = 'public'", "lib/many@.py": f"'''{CANARY}'''\nTEXT = __doc__"},
        conftest="from lib.many@ import TEXT as MANY@\n@pytest.fixture\ndef many@(): return MANY@",
    ),
    "a class of constants": Way(
        "aid.Texts@.short",
        "aid.Texts@.long()",
        helper=f"class Texts@:\n    short = 'public'\n    @staticmethod\n    def long(): return '{CANARY}'",
    ),
    "a shared set-up": Way(
        "class TestV@(aid.Base@):\n    def test_v(self): self.assertEqual(size(self.easy), 6)",
        "class TestH@(aid.Base@):\n    def test_h(self): self.assertEqual(size(self.hard[0] + self.more()), 12)",
        helper=f"class Base@(unittest.TestCase):\n    def setUp(self):\n        self.easy = 'public'\n        rows = []\n        rows.append('{CANARY}')\n        self.hard = rows\n    def more(self): return '{CANARY}'",
    ),
    "looked up by name": Way(
        "getattr(aid, 'LOW@')",
        "def test_h@(request): assert size(request.getfixturevalue('high@')) == 6",
        helper=f"LOW@ = 'public'\nHIGH@ = '{CANARY}'",
        conftest="import aid\n@pytest.fixture\ndef high@(): return getattr(aid, 'HI' + 'GH@')",
    ),
    "generated cases": Way(
        "def test_v@(plain@): assert size(plain@) == 6",
        "def test_h@(tricky@): assert size(tricky@) == 6",
        conftest=f"def pytest_generate_tests(metafunc):\n    if 'plain@' in metafunc.fixturenames:\n        metafunc.parametrize('plain@', ['public'])\n    if 'tricky@' in metafunc.fixturenames:\n        metafunc.parametrize('tricky@', ['{CANARY}'])",
    ),
}  # fmt: skip

OK_TEST = {
    "name": "q",
    "suites": [{"cases": [
        {"code": ">>> size('public')\n6", "hidden": False},
        {"code": f">>> size('{CANARY}')\n6", "hidden": True},
    ]}],
}  # fmt: skip


class Layout(NamedTuple):
    files: dict
    ways: list
    work_name: str
    has_reference: bool

    def work(self, source):
        is_notebook = self.work_name.endswith(".ipynb")
        return {self.work_name: notebook(f"# %%\n{source}") if is_notebook else source}


def as_check(name, text):
    return text if "def test" in text else f"def {name}(): assert size({text}) == 6"


def layout(seed):
    """Any four seeds in a row use every way."""
    chance = random.Random(seed)
    has_reference = seed % 3 != 2
    names = list(WAYS)[seed % 4 :: 4]
    names += chance.sample(sorted(WAYS.keys() - set(names)), 2)
    names = [name for name in names if has_reference or not WAYS[name].needs_reference]
    folder = chance.choice(["", "part/"])
    if folder:
        names = [name for name in names if name != "beside the documents"]
    shown, hidden = chance.choice([("test_a.py", "test_b.py"), ("test_a.py", "test_a.py")])
    head = f"{HEAD}import aid\nfrom work import size\n"
    checks = {"aid.py": HEAD, "conftest.py": HEAD, shown: head, hidden: head}
    for number, name in enumerate(names):
        way = WAYS[name]
        parts = [("aid.py", way.helper), ("conftest.py", way.conftest), *way.files.items()]
        parts += [(file, way.top) for file in {shown, hidden}]
        parts += [
            (shown, as_check("test_v@", way.shown)),
            (hidden, as_check("test_h@", way.hidden)),
        ]
        for file, text in parts:
            file, text = (numbered(each, number) for each in (file, text))
            checks[file] = f"{checks[file]}\n{text}\n" if file in checks else text
    checks |= {"q.py": f"test = {OK_TEST}", "examples.txt": f">>> size('{CANARY}')\n6\n"}
    made = Layout({}, names, chance.choice(["work.py", "work.py", "work.ipynb"]), has_reference)
    patterns = {
        letter: [f"{folder}{file}::{start}*" for start in (f"test_{letter}", f"Test{letter.upper()}") if f" {start}" in checks[file]]
        for letter, file in (("v", shown), ("h", hidden))
    }  # fmt: skip
    made.files["rubric.yaml"] = f"""
        files: [{made.work_name}]
        isolation: {chance.choice(["auto", "together", "together"])}
        criteria:
          - {{name: Shown, points: 5, checks: {patterns["v"]}}}
          - {{name: Mixed, points: 2, doctests: [{folder}q.py], module: work}}
          - {{name: Hidden, points: 2, checks: {patterns["h"]}, hidden: true}}
          - {{name: Examples, points: 1, doctests: [{folder}examples.txt], module: work, hidden: true}}
    """
    made.files.update({f"assignment/checks/{folder}{name}": text for name, text in checks.items()})
    sources = {"student_template": "def size(text): pass"}
    if has_reference:
        sources["reference"] = f"def size(text): return len(text)  # {CANARY}"
    for place, source in sources.items():
        made.files.update({f"{place}/{name}": it for name, it in made.work(source).items()})
    return made


def numbered(text, number):
    """An `@` at the start of a line is a decorator's."""
    lines = (line.partition("@") if line.lstrip().startswith("@") else ("", "", line) for line in text.split("\n"))  # fmt: skip
    return "\n".join(indent + at + rest.replace("@", str(number)) for indent, at, rest in lines)
