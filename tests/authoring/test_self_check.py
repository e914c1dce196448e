"""A handout's notebook checks its answers in a real Jupyter kernel."""

import json

import nbclient
import nbformat
import pytest
from support import grade, notebook, write

pytestmark = pytest.mark.slow


def lab(double, total):
    return notebook(f"# %%\ndef double(x): {double}\n# %% markdown\nPart 2\n# %%\ntotal = {total}")


COURSE = {
    "rubric.yaml": """
        files: [lab.ipynb]
        criteria:
          - {name: Double, points: 2, checks: [test_lab.py], until: Part 2, hint: Multiply.}
          - {name: Total, points: 2, doctests: [total.txt]}
          - {name: Secret, points: 1, checks: [test_secret.py], hidden: true}
    """,
    "assignment/checks/test_lab.py": "import lab\ndef test_one(): assert lab.double(1) == 2\ndef test_three(): assert lab.double(3) == 6",
    "assignment/checks/total.txt": ">>> assert total > 9\n",
    "assignment/checks/test_secret.py": "import lab\ndef test_it(): assert lab.double(4321) == 8642",
    "student_template/lab.ipynb": lab("pass", "..."),
    "reference/lab.ipynb": lab("return 2 * x", 10),
}


def test_each_question_has_a_cell_and_the_saved_notebook_is_graded(tmp_path):
    course, handout = write(tmp_path / "course", COURSE), tmp_path / "handout"
    assert grade("handout", handout, cwd=course).returncode == 0
    text = (handout / "lab.ipynb").read_text("utf-8")
    work = nbformat.reads(text.replace("pass", "return x + 1").replace("...", "5"), 4)
    nbclient.execute(work, cwd=str(handout))
    first, second = (
        "".join(it.text for it in cell.outputs) for cell in work.cells if cell.get("outputs")
    )
    assert first.startswith("Double: 1 of 2 checks passed.") and "Hint: Multiply." in first
    assert "`lab.double(3)`" in first and "4, but 6 was expected" in first
    assert "This did not hold: `assert total > 9`." in second and "not your grade" in second

    nbformat.write(work, write(tmp_path / "work", {}) / "lab.ipynb")
    grade(tmp_path / "work", cwd=course)
    result = json.loads((course / "grade-report/results.json").read_bytes())
    assert (result["score"], result["status"], result["notes"]) == (1, "graded", [])
