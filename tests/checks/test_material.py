"""Which statements and files the visible checks get. Each case marks them KEEP or CUT."""

import ast
import re

import pytest
from support import write

from grader.checks.source.material import Audience, inseparable
from grader.checks.source.statements import CheckFiles
from grader.model.check import Check

CODE = {
    "a loop that fills a list through a function": """
        CASES, MORE = [], []
        def add(n): CASES.append((n, "KEEP"))
        for n in range(3): add("KEEP")
        _ = [CASES.append("KEEP") for n in range(2)]
        def test_v(): assert CASES
        def test_h(): assert add("CUT")
    """,
    "a function that fills its argument": """
        EASY = []
        HARD = []
        def fill(items, word): items.append(word)
        def look(*lists): assert all(lists)
        fill(EASY, "KEEP")
        fill(HARD, "CUT")
        look(EASY, HARD, "CUT")
        def test_v(): assert EASY
        def test_h(): assert HARD and fill
    """,
    "a variable that is used again": """
        with open("KEEP") as f: SMALL = f.read()
        with open("CUT") as f: BIG = f.read()
        A = []
        B = []
        for n in ["KEEP"]:
            row = [n]
            A.append(row)
        for n in ["CUT"]:
            row = [n]
            B.append(row)
        rows = ["KEEP"]
        rows += ["KEEP"]
        C = rows
        rows.append("KEEP")
        rows = ["CUT"]
        D = rows
        def test_v(): assert SMALL and A and C
        def test_h(): assert BIG and B and D
    """,
    "names that only look like pytest's": """
        import pytest
        np = pytest.importorskip("numpy")
        def setup_function(): "KEEP"
        @pytest.fixture
        def setup_board(): return "CUT"
        @pytest.fixture
        def expected(): return "CUT"
        def test_v(): assert np.expected, "expected"
        def test_h(setup_board, expected): pass
    """,
    "branches that make cases": """
        EASY, SEED = ["KEEP"], 1
        HARD = ["CUT"]
        def pytest_generate_tests(metafunc):
            if "easy" in metafunc.fixturenames: metafunc.parametrize("easy", EASY)
            elif "hard" in metafunc.fixturenames:
                # CUT
                metafunc.parametrize("hard", HARD)
            if metafunc.function.__name__ == "test_h":
                metafunc.parametrize("more", ["CUT"])
        def test_v(easy): pass
        def test_h(hard, more): pass
    """,
    "settings and what nobody uses": """
        '''CUT'''
        import random, sys
        PLACE = "KEEP"
        sys.path.insert(0, PLACE)
        UNUSED = open("CUT")
        TEXT = "a/../.." + LONG
        def unused(): "CUT"
        def test_v(): assert TEXT
        def test_h(): assert PLACE and random
        if __name__ == "__main__": print("CUT")
    """.replace("LONG", " + ".join(["'a'"] * 400)),
    "values that are set again, in pairs, or by a set-up function": """
        import pytest
        A, B = "KEEP", "CUT"
        def setup_module():
            global C, D
            C = "KEEP"
            D = "CUT"
        class TestIt:
            @pytest.fixture(autouse=True)
            def prepare(self):
                self.a, self.b = "KEEP", "CUT"
                yield "KEEP"
            cases = ["KEEP"]
            @pytest.mark.parametrize("case", cases)
            def test_v(self, case): assert A and C and self.a
            cases = ["CUT"]
            @pytest.mark.parametrize("case", cases)
            def test_h(self, case): assert B and D and self.b
    """,
    "a list that is set again between two checks": """
        import pytest
        cases = ["KEEP"]
        @pytest.mark.parametrize("case", cases)
        def test_v(case): pass
        cases = ["CUT"]
        @pytest.mark.parametrize("case", cases)
        def test_h(case): pass
    """,
    "a shared class": """
        import unittest
        from unittest import mock
        class TestIt(unittest.TestCase):
            low = "KEEP"; high = "CUT"
            maxDiff = "KEEP"
            def setUp(self):
                patcher = mock.patch("KEEP")
                self.patched = patcher.start()
                rows = ["KEEP"]
                self.easy = rows
                rows = ["CUT"]
                self.hard = rows

            # CUT

            def test_v(self): assert self.easy and self.low
            def test_h(self): assert self.hard and self.high and self.patched, "CUT"
    """,
}


def audience(tmp_path, source, files=()):
    folder = write(tmp_path / "checks", {"test_it.py": source, **dict.fromkeys(files, "")})
    scope = "test_it.py::TestIt" if "TestIt" in source else "test_it.py"
    shown, hidden = ([Check(f"{scope}::test_{it}", "", "test_it.py")] for it in "vh")
    return Audience(CheckFiles(folder, {}), shown, hidden)


@pytest.mark.parametrize("case", CODE)
def test_the_visible_checks_get_what_they_need_and_no_more(tmp_path, case):
    material = audience(tmp_path, CODE[case]).material(set())
    code = material.code["test_it.py"].decode()
    assert re.findall("KEEP|CUT", code) == re.findall("KEEP", CODE[case]), code
    lines = [
        node.lineno for node in ast.walk(ast.parse(code)) if getattr(node, "name", "") == "test_v"
    ]
    assert lines == [CODE[case].partition("def test_v")[0].count("\n") + 1]


@pytest.mark.parametrize(
    ("call", "is_known"), [("json.load(open('a'))", True), ("os.mkdir('a')", False)]
)
def test_cutting_a_call_that_may_have_an_effect_is_noted(tmp_path, call, is_known):
    source = f"import json, os\nX = {call}\ndef test_v(): pass\ndef test_h(): X"
    assert audience(tmp_path, source).material(None).lacks_a_step != is_known


def test_hidden_checks_that_a_loop_makes_cannot_be_cut_out(tmp_path):
    folder = write(
        tmp_path / "checks",
        {"test_it.py": "for name in 'vh': globals()[f'test_{name}'] = lambda: 0"},
    )
    shown, hidden = ([Check(f"test_it.py::test_{it}", "", "test_it.py")] for it in "vh")
    assert inseparable(CheckFiles(folder, {}), shown, hidden) == set(shown)


@pytest.mark.parametrize(
    ("shown", "hidden", "data", "in_doubt"),
    [
        ("[HERE / f'c{n}.txt' for n in range(2)]", "[HERE / f'c{n}.txt' for n in range(2, 3)]", "c0.txt c1.txt", ""),
        ("HERE / 'c0.txt'", "HERE.glob('*.txt')", "c0.txt", ""),
        ("HERE.glob('c[01].txt')", "HERE / 'd' / 'c0.txt'", "c0.txt c1.txt", ""),
        ("HERE.glob('*.txt')", "HERE / 'c2.txt'", "c0.txt c1.txt", "c2.txt"),
        ("os.listdir(HERE / 'd')", "HERE / 'c0.txt'", "d/c0.txt", ""),
        ("open('c2.txt', 'w')", "HERE / 'c2.txt'", "", "c2.txt"),
        ("(tmp_path / 'c2.txt', 1 / x)", "HERE / 'c2.txt'", "", ""),
    ],
)  # fmt: skip
def test_without_a_reference_the_source_decides(tmp_path, shown, hidden, data, in_doubt):
    source = (
        f"HERE = Path(__file__).parent\ndef test_v(): use({shown})\ndef test_h(): use({hidden})"
    )
    material = audience(tmp_path, source, ["c0.txt", "c1.txt", "c2.txt", "d/c0.txt"]).material(None)
    assert (material.data, material.in_doubt) == (data.split(), in_doubt.split())


def test_copying_a_folder_is_no_use_of_the_hidden_files_in_it(tmp_path):
    source = """
        def copy(): return shutil.copytree(Path(__file__).parent / "d", "d")
        def test_v(): use(copy() / "a.txt")
        def test_h(): use(copy() / "b.txt")
    """
    files = ["d/a.txt", "d/b.txt", "d/both.txt"]
    assert audience(tmp_path, source, files).material(files).data == ["d/a.txt", "d/both.txt"]
