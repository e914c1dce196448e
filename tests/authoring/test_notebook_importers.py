"""`grade new --from` takes over an assignment of Otter or nbgrader."""

import json
import random

import pytest
import yaml
from support import grade, notebook, write

pytestmark = pytest.mark.slow


def shown(text):
    output = {"output_type": "execute_result", "data": {"text/plain": [text]}}
    return {"execution_count": 1, "outputs": [output]}


OTTER = notebook(
    '''
    # %% raw
    # ASSIGNMENT CONFIG
    solutions_pdf: true
    # %%
    import math
    rate = float(open("rate.txt").read())
    # %% raw
    # BEGIN QUESTION
    name: q1
    points: 3
    # %% markdown
    **Question 1.** Write `grown`.
    # %% raw
    # BEGIN SOLUTION
    # %%
    def grown(amount):
        # BEGIN SOLUTION
        interest = amount * rate
        return math.floor(amount + interest)
        # END SOLUTION
    total = grown(100) # solution: with interest
    # %% raw
    # END SOLUTION
    # %% raw
    # BEGIN TESTS
    # %%
    print('It is')
    total
    # %%
    # HIDDEN
    grown(7777)
    # %%
    """ # BEGIN TEST CONFIG
    points: 2
    """ # END TEST CONFIG
    for amount in (0, 1):
        assert grown(amount) == amount
    # %% raw
    # END TESTS
    # %% raw
    # END QUESTION
    # %%
    total = None
    # %% raw
    # BEGIN QUESTION
    name: q2
    manual: true
    points: 4
    # %% raw
    # BEGIN SOLUTION
    # %% markdown
    Because interest compounds.
    # %% raw
    # END SOLUTION
    # %% raw
    # END QUESTION
    ''',
    c9={"execution_count": 1, "outputs": [{"text": "It is\n"}, *shown("150")["outputs"]]},
    c10=shown("11665"),
    c11={"execution_count": 4},
)


def facts(name, **keys):
    return {"metadata": {"nbgrader": {"grade_id": name, **keys}}}


NBGRADER = notebook(
    """
    # %%
    import math
    # %%
    def squares(n):
        ### BEGIN SOLUTION
        numbers = range(1, n + 1)
        return [math.prod([i, i]) for i in numbers]
        ### END SOLUTION
    def total(n): return sum(squares(n))
    # %%
    assert squares(1) == [math.floor(1.5)]
    ### BEGIN HIDDEN TESTS
    assert squares(77)[-1] == 5929
    ### END HIDDEN TESTS
    # %%
    found = squares(2)
    assert found == [1, 4]
    # %%
    assert len(found) == 2
    kept = squares
    del squares
    try:
        total(2)
    except NameError:
        pass
    else:
        raise AssertionError("total must use squares")
    finally:
        squares = kept
    # %% markdown
    Because interest compounds.
    === BEGIN MARK SCHEME ===
    One point for a reason.
    === END MARK SCHEME ===
    """,
    c2=facts("squares", solution=True),
    c3=facts("first", grade=True, points=2),
    c4=facts("second", grade=True, points=1),
    c5=facts("third", grade=True, points=1),
    c6=facts("why", grade=True, solution=True, points=4),
)


def converted(tmp_path, master):
    write(tmp_path, {"hw 1.ipynb": master, "rate.txt": "0.5", "private.txt": "not named"})
    run = grade("new", "new", "--from", "hw 1.ipynb", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    root = tmp_path / "new"
    verified = grade("verify", cwd=root)
    assert verified.returncode == 0, verified.stdout
    handout = grade("handout", "../out", cwd=root)
    assert handout.returncode == 0, handout.stderr
    public = [it for it in (tmp_path / "out").rglob("*.*") if ".fairdeal" not in it.parts]
    text = "".join(path.read_text("utf-8") for path in public if path.is_file())
    for secret in ("interest", "7777", "5929", "numbers", "not named"):
        assert secret not in text
    criteria = yaml.safe_load((root / "rubric.yaml").read_bytes())["criteria"]
    return root, run.stdout, [(it["name"], it["points"], "by_hand" in it) for it in criteria]


def score_of(root, *changes):
    """The students' own notebook, filled in."""
    text = (root / "student_template/hw_1.ipynb").read_text("utf-8")
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    work = write(root.with_name("work"), {"hw_1.ipynb": text.encode()})
    return grade(work, cwd=root).stdout


def test_an_otter_master(tmp_path):
    root, said, criteria = converted(tmp_path, OTTER)
    assert criteria == [("q1", 3, False), ("q2", 4, True)]
    assert 'Not carried over:\n  The setting "solutions_pdf".' in said
    total = ("total = ...", "total = 150")
    assert "3 / 3" in score_of(root, ("    ...", "    return amount * 3 // 2"), total)
    assert "2.5 / 3" in score_of(root, ("    ...", "    return amount"), total)


def test_an_nbgrader_master(tmp_path):
    root, said, criteria = converted(tmp_path, NBGRADER)
    assert [(points, by_hand) for _, points, by_hand in criteria] == [
        (0, False), (2, False), (1, False), (1, False), (4, True),
    ]  # fmt: skip
    assert "The mark scheme of why" in said
    stub = "raise NotImplementedError()"
    assert "core: 4 / " in score_of(root, (stub, "return [i**2 + 2 * i + 1 for i in range(n)]"))
    assert "core: 2 / " in score_of(root, (stub, "return [1, 4][:n]"))
    edited = ("found = squares(2)", "found = [1, 4]")
    assert "core: 0 / " in score_of(root, (stub, "return []"), edited)


@pytest.mark.parametrize(
    ("master", "words"),
    [
        (notebook("# %%\nx = 1"), "has no tests"),
        (OTTER[:200], "is damaged"),
        (OTTER.replace(b"name: q1", b"name: [q1"), "Cannot read the settings"),
    ],
    ids=["plain", "cut", "yaml"],
)
def test_what_is_no_master_writes_nothing(tmp_path, master, words):
    run = grade("new", "new", "--from", "m.ipynb", cwd=write(tmp_path, {"m.ipynb": master}))
    assert run.returncode == 2 and words in run.stderr and not (tmp_path / "new").exists()


def question(name, solution, *tests, settings=""):
    """Otter's cells for one question. Each test is only assertions, so it needs no saved output."""
    cells = [f"# %% raw\n# BEGIN QUESTION\nname: {name}\n{settings}", "# %% raw\n# BEGIN SOLUTION"]
    cells += [f"# %%\n{solution}", "# %% raw\n# END SOLUTION", "# %% raw\n# BEGIN TESTS"]
    cells += [f"# %%\n{test}" for test in tests]
    return "\n".join([*cells, "# %% raw\n# END TESTS", "# %% raw\n# END QUESTION\n"])


def new_from(tmp_path, files, *arguments):
    run = grade("new", "new", "--from", *arguments, cwd=write(tmp_path, files))
    assert run.returncode == 0, run.stderr
    return tmp_path / "new", run.stdout


def score(root, work):
    run = grade(write(root.with_name("work"), work), "--out", "../report", cwd=root)
    result = json.loads((root.with_name("report") / "results.json").read_bytes())
    assert result["status"] == "graded", run.stdout
    return result["score"]


def template_text(root):
    return "".join(it.read_text("utf-8") for it in (root / "student_template").iterdir())


def test_a_seed_is_set_before_each_cell(tmp_path):
    drawn = random.Random(7).random()
    config = (
        "# %% raw\n# ASSIGNMENT CONFIG\ngenerate: {seed: 7}\n# %%\nimport random\nrandom.random()\n"
    )
    master = notebook(
        config + question("q1", "x = random.random() # SOLUTION", f"assert x == {drawn}")
    )
    root, said = new_from(tmp_path, {"hw.ipynb": master}, "hw.ipynb")
    assert "The reference earns full marks: 1 / 1." in said
    work = template_text(root).replace("x = ...", "x = random.uniform(0, 1)")
    assert score(root, {"hw.ipynb": work.encode()}) == 1


def test_no_secret_of_a_master_reaches_the_template_in_silence(tmp_path):
    picture = {"attachments": {"a.png": {"image/png": "UElDVFVSRQ=="}}}
    text = "# %% markdown\n![](attachment:a.png)\n# %%\nimport matplotlib.pyplot as plt, helper\n"
    text += question(
        "q1", "x = helper.f() # SOLUTION", "assert x", "# HIDDEN\nassert x == 4242", "%time x"
    )
    text = text.replace("# %% raw\n# BEGIN TESTS", "# %%\n# BEGIN TESTS")
    helper = "def f():\n    return 6 * 707 # SOLUTION\n"
    files = {"hw.ipynb": notebook(text, c1=picture), "helper.py": helper}
    root, said = new_from(tmp_path, files, "hw.ipynb")
    shown = template_text(root)
    assert "4242" not in shown and "707" not in shown and "UElDVFVSRQ==" in shown
    assert (
        "707" in (root / "reference/helper.py").read_text() and "The magic in a test of q1" in said
    )


def test_a_master_with_only_written_questions(tmp_path):
    text = "# %% raw\n# BEGIN QUESTION\nname: q1\nmanual: true\npoints: 2\n# %% raw\n# END QUESTION"
    root, said = new_from(tmp_path, {"hw.ipynb": notebook(text)}, "hw.ipynb")
    assert "Every criterion is marked by hand" in said
    (criterion,) = yaml.safe_load((root / "rubric.yaml").read_bytes())["criteria"]
    assert criterion == {"name": "q1", "points": 2, "by_hand": True}


def test_an_nbgrader_folder_with_partial_credit_and_an_emptied_test(tmp_path):
    def master(test, points):
        text = f"# %%\ndef f(x): return 2 * x\n# %%\n{test}"
        return notebook(
            text, c1=facts("f", solution=True), c2=facts("t", grade=True, points=points)
        )

    files = {
        "ps/a.ipynb": master("sum(f(n) == 2 * n for n in range(4))", 4),
        "ps/b.ipynb": master("assert f(5) == 10", 2),
    }
    root, said = new_from(tmp_path, files, "ps")
    assert "full marks: 6 / 6" in said

    def answered(name, body):
        text = (root / "student_template" / name).read_text("utf-8")
        return text.replace("raise NotImplementedError()", f"def f(x): return {body}")

    emptied = answered("b.ipynb", "x + x").replace("assert f(5) == 10", "")
    work = {"a.ipynb": answered("a.ipynb", "x * x").encode(), "b.ipynb": emptied.encode()}
    assert score(root, work) == 2 + 2


def test_a_notebook_that_otter_handed_out(tmp_path):
    def handed_out(answer):
        content = json.loads(
            notebook(
                f"# %%\nimport otter\n# %%\nx = {answer}\n# %%\ngrader.check('q1')\n# %%\nx = 0"
            )
        )
        cases = [{"code": f">>> {it}\nTrue", "hidden": False} for it in ("x > 1", "x == 3")]
        test = {"name": "q1", "points": 4, "suites": [{"cases": cases}]}
        return json.dumps(content | {"metadata": {"otter": {"tests": {"q1": test}}}}).encode()

    files = {"hw.ipynb": handed_out("..."), "solved/hw.ipynb": handed_out(3)}
    root, said = new_from(tmp_path, files, "hw.ipynb", "--reference", "solved")
    assert "full marks: 4 / 4" in said and "otter" not in template_text(root)
    assert score(root, {"hw.ipynb": template_text(root).replace("x = ...", "x = 2").encode()}) == 2
