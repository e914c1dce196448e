"""A notebook runs once, and a cell that goes wrong costs only what depends on it."""

import pytest
from support import checks_of, grade, notebook

from grader.languages.notebook import reading
from grader.languages.protocol import Unreadable

pytestmark = pytest.mark.slow


def lab(text, **extras):
    return {"lab.ipynb": notebook(text, **extras)}


def checks_for(names):
    return "import lab\n" + "".join(f"def test_{it}(): assert lab.{it} == 1\n" for it in names)


BAD_CELLS = {
    "raises": ("raises = 1 / 0", "ZeroDivisionError at cell 2, line 1"),
    "loops": ("while True: pass\nloops = 1", "cell 3, line 1"),
    "asks": ("asks = int(input('n? '))", "input"),
    "exits": ("import sys\nsys.exit()\nexits = 1", "cell 5, line 2"),
    "dies": ("import os\nos._exit(0)\ndies = 1", "cell 6"),
    "unparsed": ("unparsed = (1", "cell 7, line 1"),
    "depends": ("depends = raises", "`raises` should come from cell 2"),
}


def test_a_bad_cell_costs_only_what_depends_on_it(make, either_path):
    cells = ["before = 1", *(code for code, _ in BAD_CELLS.values()), "after = before"]
    checks = checks_for(["before", *BAD_CELLS, "after"])
    assignment = make(checks, files="lab.ipynb", limits="{cpu_seconds: 0.5}")
    result = assignment.grade(lab("".join(f"# %%\n{cell}\n" for cell in cells)))
    found = checks_of(result)
    assert result.status == "graded"
    assert [name for name in found if found[name].outcome == "passed"] == [
        "test_before",
        "test_after",
    ]
    for name, (_, words) in BAD_CELLS.items():
        assert words in found[f"test_{name}"].message


def test_an_answer_that_is_still_blank_is_told_from_a_wrong_one(make):
    assignment = make(checks_for(["blank", "wrong"]), files="lab.ipynb")
    found = checks_of(assignment.grade(lab("# %%\nblank = ...\n# %%\nwrong = 'Ellipsis'\n")))
    assert [check.outcome for check in found.values()] == ["failed", "failed"]
    assert "Write your answer in its place" in found["test_blank"].message
    assert "Write your answer" not in found["test_wrong"].message


JUPYTER = """
# %%
%matplotlib inline
%config InlineBackend.figure_format = 'retina'
%load_ext autoreload
%pip install nothing
!touch made.txt
len?
import os
shell = int(not os.path.exists("made.txt"))
# %%
%%time
timed = 1
# %%
%time line = 1
# %%
%%capture
captured = 1
# %%
%%writefile helper.py
ONE = 1
# %%
from helper import ONE as written
from IPython.display import HTML
display(HTML("<b>x</b>"))
shown = 1
# %%
import otter
grader = otter.Notebook("lab.ipynb")
grader.check("q1")
from google.colab import drive
drive.mount("/content/drive")
absent = 1
# %%
import asyncio
awaited = await asyncio.sleep(0, 1)
# %%
remainder = (7
% 2)
# %%
import pickle
class Point: x = 1
pickled = pickle.loads(pickle.dumps(Point())).x if __name__ == "__main__" else 0
# %%
%ls
from_alias = 1
# %%
from __future__ import annotations
2 - 1
# %%
def make() -> NotYetMade: return _
last = make()
# %%
%%capture printed
print(1)
# %%
kept = int(printed.stdout)
"""


def test_what_works_in_jupyter_works_here(make):
    names = "shell timed line captured written shown absent awaited remainder pickled"
    result = make(checks_for(f"{names} from_alias last kept".split()), files="lab.ipynb").grade(
        lab(JUPYTER)
    )
    assert {it.id: it.message for it in checks_of(result).values() if it.message} == {}
    assert result.notes == [
        "Shell commands, `%pip` and Colab's tools were skipped in cells 1, 7 and 11."
    ]


STATE = """
import lab
def test_first(): lab.add(1); assert lab.count() == 1
def test_second(): lab.add(1); assert lab.count() == 1
def test_together():
    exec("lab.add(1)")
    assert lab.count() == 1
def test_file(): assert lab.read("log.txt") == "once"
def test_own_file(tmp_path):
    (tmp_path / "in.txt").write_text("mine")
    assert lab.read(str(tmp_path / "in.txt")) == "mine"
"""


def test_each_check_has_its_own_copy_of_the_state(make, either_path):
    work = """
    # %%
    items = []
    add = items.append
    def count(): return len(items)
    def read(name): return open(name).read()
    with open("log.txt", "a") as log: log.write("once")
    """
    result = make(STATE, files="lab.ipynb").grade(lab(work))
    assert {name: it.message for name, it in checks_of(result).items() if it.message} == {}
    assert checks_of(result)["test_together"].isolation == "together"


ONE = "# %% markdown\n## Question 1\n# %%\ntotal = 1\n"
TWO = "# %% markdown\n## Question 2\n# %% markdown\nNow multiply the total by five.\n"
TEN = "# %% markdown\n## Question 20\n"
LATER = "# %%\ntotal = 5\n"


def test_until_survives_copied_moved_and_deleted_cells(make):
    criteria = "- {name: One, points: 10, checks: [test_it.py], until: Question 2}"
    whole = ONE + TWO + LATER
    assignment = make(
        checks_for(["total"]),
        criteria=criteria,
        files="lab.ipynb",
        reference=lab(whole),
        template=lab(whole.replace("= 1", "= ...")),
    )
    for work in [
        whole,
        ONE + ONE + TWO + TWO + LATER,
        TEN + ONE + TWO + LATER,
        TWO + ONE + TWO + LATER,
        whole + TWO,
        "# %% markdown\n## Question 2\n" + whole.replace("## Question 2", ""),
        whole.replace("## Question 2", "**Question 2.** Go on"),
        whole.replace("## Question 2", ""),
        ONE,
        "# %%\n# Question 2 is harder\n" + whole,
    ]:
        result = assignment.grade(lab(work))
        assert (result.score, result.status) == (10, "graded"), work
    assert assignment.grade(lab(ONE + LATER)).status == "review"
    wrong = assignment.grade(lab(whole.replace("= 1", "= 2").replace("= 5", "= 1")))
    assert (wrong.score, wrong.status) == (0, "review")
    wrong = assignment.grade(lab(whole.replace("= 1", "= 2")))
    assert (wrong.score, wrong.status) == (0, "graded")
    for misplaced in (TWO + LATER + ONE, whole.replace("= 1", "= ...") + "# %%\ntotal = 1"):
        assert assignment.grade(lab(misplaced)).status == "review"
    assert assignment.grade(lab("# %%\ntotal = ...\n# %%\ntotal = 1")).status == "review"


def test_an_ok_test_runs_where_its_check_stands(make):
    test = "test = {'name': 'q1', 'suites': [{'cases': [{'code': '>>> total\\n1'}]}]}"
    criteria = "- {name: One, points: 10, doctests: [q1.py]}"
    assignment = make({"q1.py": test}, criteria=criteria, files="lab.ipynb")
    assert assignment.grade(lab(ONE + "# %%\ngrader.check('q1')\n" + LATER)).score == 10
    assert assignment.grade(lab(ONE + LATER)).score == 0


def test_the_saved_order_explains_but_never_scores(make):
    assignment = make(checks_for(["total"]), files="lab.ipynb")
    saved = {"c1": {"execution_count": 2}, "c2": {"execution_count": 1}}
    message = assignment.only(lab("# %%\ntotal = base\n# %%\nbase = 1", **saved)).message
    assert "further down, in cell 2" in message and "Restart the kernel and run all" in message
    result = assignment.grade(lab("# %%\ntotal = 1\n# %%\ntotal = 2", **saved))
    assert result.score == 0 and "Restart the kernel and run all" in result.notes[0]
    assert assignment.grade(lab("# %%\ntotal = 2\n# %%\ntotal = 1", **saved)).score == 10


def test_forbid_names_the_cell(make):
    criteria = "- {name: All, points: 10, checks: [test_it.py], forbid: [sum]}"
    assignment = make(checks_for(["total"]), criteria=criteria, files="lab.ipynb")
    check = assignment.only(lab("# %% markdown\nsum(x)\n# %%\n%%time\ntotal = sum([1])"))
    assert check.outcome == "forbidden" and "cell 2, line 2" in check.message
    assert assignment.only(lab("# %% markdown\nsum(x)\n# %%\ntotal = 1")).outcome == "passed"


def test_the_report_shows_cells_and_plots_and_none_of_their_html(make):
    work = """
    # %% markdown
    <script>alert(1)</script> My answer
    # %%
    import matplotlib.pyplot as plt
    plt.plot([1, 2])
    plt.show()
    total = 1 / 0
    """
    output = {"output_type": "display_data", "data": {"text/html": "<script>alert(2)</script>"}}
    assignment = make(
        checks_for(["total"]), files="lab.ipynb", template=lab("# %%\nimport matplotlib.pyplot")
    )
    grade(assignment.hand_in(lab(work, c2={"outputs": [output]})), cwd=assignment.root)
    page = (assignment.root / "grade-report/report.html").read_text("utf-8")
    assert "&lt;script&gt;alert(1)&lt;/script&gt; My answer" in page
    assert "<script>alert" not in page and "Fairdeal cell" not in page
    assert page.count('alt="A plot that cell 2 drew" src="data:image/png;base64,iVBOR') == 1
    assert page.count('class="marked"') >= 1


LIVE = {
    "database": "import sqlite3\ndb = sqlite3.connect('a.db')\ndb.execute('create table t (x)')\n"
    "def one(): return db.execute('insert into t values (1)').rowcount",
    "file": "open('a', 'w').write('1')\nfile = open('a')\ndef one(): return int(file.read())",
    "folder": "import os\nos.mkdir('in')\n%cd in\nopen('a', 'w').write('1')\n"
    "def one(): return int(open('a').read())",
    "thread": "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\n"
    "def one(): return pool.submit(int, '1').result()\none()",
}


def test_what_a_fork_would_break_is_made_again(make):
    apart = "".join(f"def test_{it}(): assert one() == 1\n" for it in "ab")
    checks = f"from lab import one\n{apart}def test_together(): assert eval('one()') == 1"
    assignment = make(checks, files="lab.ipynb")
    scores = {name: assignment.grade(lab(f"# %%\n{it}")).score for name, it in LIVE.items()}
    assert scores == dict.fromkeys(LIVE, 10)


def test_a_verdict_that_our_way_of_running_may_have_caused_is_review(make):
    criteria = "- {name: All, points: 10, checks: [test_it.py], forbid: [sum]}"
    assignment = make(
        checks_for(["total"]), criteria=criteria, files="lab.ipynb", limits="{cpu_seconds: 1}"
    )
    not_installed = "# %%\nimport not_installed\ntotal = 1"
    for work in [
        lab("# %%\n!echo 1 > a\n# %%\ntotal = int(open('a').read())"),
        lab("# %%\nlines = !echo 1\ntotal = len(lines)"),
        lab(not_installed, c1={"execution_count": 1}),
        lab("# %%\ntotal = 1\n# %%\ntotal = 2\nwhile True: pass"),
        lab("# %%\n%time total = sum([1])"),
    ]:
        assert assignment.grade(work).status == "review", work
    for work in (not_installed, "# %%\n!ls\n# %%\ntotal = 2"):
        result = assignment.grade(lab(work))
        assert (result.score, result.status) == (0, "graded")


def test_each_stopped_cell_runs_the_ones_before_it_again_only_once(make, monkeypatch, tmp_path):
    monkeypatch.setenv("FAIRDEAL_SANDBOX", "unconfined")
    cells = [f"open({str(tmp_path / 'log')!r}, 'a').write('{n}')\n# %%\nimport os; os._exit(0)" for n in range(6)]  # fmt: skip
    assignment = make(checks_for(["last"]), files="lab.ipynb")
    assert (
        assignment.grade(lab("".join(f"# %%\n{cell}\n" for cell in [*cells, "last = 1"]))).score
        == 10
    )
    assert (tmp_path / "log").read_text() == "001122334455"


def test_a_notebook_has_a_limit_as_a_whole(make):
    assignment = make(checks_for(["first", "last"]), files="lab.ipynb", limits="{cpu_seconds: 0.1}")
    cells = ["first = 1", *["while True: pass"] * 200, "last = 1"]
    result = assignment.grade(lab("".join(f"# %%\n{cell}\n" for cell in cells)))
    assert (result.score, result.status) == (5, "review")
    assert "ran out of time before cell" in checks_of(result)["test_last"].message


@pytest.mark.parametrize("cells", [["y = 1\n" * 200_000], [""] * 60_000], ids=["long", "many"])
def test_too_much_code_is_refused_before_any_is_compiled(cells, monkeypatch):
    monkeypatch.delattr(reading, "cell_from")
    with pytest.raises(Unreadable, match="over 1 MB"):
        reading.read_cells(notebook("".join(f"# %%\n{cell}\n" for cell in cells)))
