"""The page and the ranking that a class gets. All the people are samples."""

import contextlib
import csv
import io
import json
import re

import pytest
from programs import functions, program, python, works_of
from support import WORST_CONTRAST, grade, real_browser, write

from grader.authoring.trees import vendored_grader
from grader.classroom.platforms.download import read_download
from grader.classroom.platforms.naming import Hints
from grader.classroom.run.similar import PAGE, RANKING, Comparison
from grader.errors import UsageError
from grader.reports.highlight import highlighted_lines
from grader.rubric import read_rubric
from grader.similarity.masking import Names
from grader.similarity.passages import side_by_side
from grader.similarity.tokens import Provided

GIVEN = "def given(x):\n    return x + 1\n"


@pytest.fixture
def course(tmp_path):
    files = {
        "rubric.yaml": "title: T\nfiles: [work.py]\ncriteria: [{name: A, points: 1, checks: [test_it.py]}]",
        "assignment/checks/test_it.py": "import work\ndef test_it():\n    assert work.given(1) == 2",
        "student_template/work.py": GIVEN,
        "student_template/provided.py": program(50),
    }
    return write(tmp_path, files)


def compare(course, files, past=(), partners=()):
    """Gives the page, and the pairs in similar.csv that are close."""
    rubric, folder = read_rubric(course / "rubric.yaml"), write(course / "class", files)
    with contextlib.ExitStack() as stack:
        comparison = Comparison(
            rubric, read_download(folder, Hints(rubric.files), (), stack).students
        )
        comparison.add_past([course / each for each in past], [folder], stack)
        made = comparison.files(partners)
    header, *rows = csv.reader(io.StringIO(made[RANKING].decode("utf-8-sig")))
    scores = [float(row[2]) for row in rows]
    assert header == ["first", "second", "score"] and scores == sorted(scores, reverse=True)
    return made[PAGE].decode(), {(one, other) for one, other, score in rows if float(score) > 0.3}


def test_passages_are_linked_across_a_new_order_and_the_template_is_marked():
    first, second = functions(0, count=2)
    one, other = works_of([f"# By me\n{GIVEN}{first}{second}", f"{second}print('\x1b')\n{first}"])
    left, right = side_by_side(one, other, Provided(python(GIVEN)))
    ((_, lines),) = left.files
    assert [line.passage for line in lines[:17]] == [0] * 3 + [1] * 7 + [2] * 7
    assert [line.passage for line in right.files[0][1][:15]] == [2] * 7 + [0] + [1] * 7
    assert [line.is_provided for line in lines[:4]] == [False, True, True, False]
    assert lines[0].is_comment and left.matched == 1 > right.matched


def test_a_gradescope_group_is_one_submission(course):
    index = """
        submission_1:
          :created_at: 2026-10-02 21:14:09 Z
          :submitters: [{":name": Sample A, ":sid": a}, {":name": Sample B, ":sid": b}]
        submission_2:
          :submitters: [{":name": Sample C, ":sid": c}]
    """
    files = {f"submission_{number}/work.py": program(0) for number in (1, 2)}
    page, pairs = compare(course, {**files, "submission_metadata.yml": index})
    assert pairs == {("a", "c"), ("b", "c")}
    assert "Sample A and Sample B" in page and "Handed in 2026-10-02 21:14:09" in page


def test_partners_are_plain_data(course):
    files = {"a.py": program(0), "b.py": program(0) + "print(1)", "=c.py": program(0)}
    assert compare(course, files, partners=[["a", "b", "absent"]])[1] == {
        ("'=c", "a"),
        ("'=c", "b"),
    }


def test_a_students_own_attempts_count_for_nothing(course):
    write(course / "2025", {"a.py": program(0), "x.py": program(1)})
    files = {"a.py": program(0), "a/work.py": program(0), "b.py": program(1)}
    page, pairs = compare(course, files, past=["2025"])
    assert pairs == {("b", "2025/x")} and "own earlier work" in page


def test_terms_with_one_file_name_are_told_apart(course):
    write(course, {"2024/lab/x.py": program(0), "2025/lab/x.py": program(1)})
    _, pairs = compare(course, {"a.py": program(0), "b.py": program(1)}, ["2024/lab", "2025/lab"])
    assert pairs == {("a", "2024/lab/x"), ("b", "2025/lab/x")}


def test_helpers_count_and_provided_code_does_not(course):
    files = {f"{id}/work.py": GIVEN + program(50) for id in "abcd"}
    page, pairs = compare(course, {**files, "a/mine.py": program(0), "b/own.py": program(0)})
    assert pairs == {("a", "b")} and "no code of their own that could be read (2)" in page


def test_only_the_code_cells_of_a_notebook_count_even_if_they_are_broken(course):
    def notebook(code, other):
        cells = [{"cell_type": "code", "source": it, "outputs": [{"text": other}]} for it in code]
        return json.dumps({"cells": [{"cell_type": "markdown", "source": other}, *cells]})

    rubric = course / "rubric.yaml"
    rubric.write_text(rubric.read_text().replace("work.py", "lab.ipynb"))
    write(course, {"student_template/lab.ipynb": notebook(functions(9), "")})
    files = {
        "a.ipynb": notebook(functions(9) + functions(0), program(2)),
        "b.ipynb": notebook([f"{it}(" for it in functions(0, names="wxyz")], ""),
        "c.ipynb": notebook(functions(9) + functions(1), program(2)),
    }
    page, pairs = compare(course, files)
    assert pairs == {("a", "b")} and "Fairdeal cell" not in page


def test_a_class_with_no_code_still_gets_a_page(course):
    page, pairs = compare(course, {"a.py": "", "b.zip": b"PK damaged"})
    assert "No pair stands out" in page and not pairs


@pytest.mark.parametrize(
    ("past", "said"), [("class", "part of this run"), ("old", "no submission with work.py")]
)
def test_a_past_that_cannot_be_used_is_refused(course, past, said):
    write(course / "old", {"students/a/report.html": "<p>"})
    with pytest.raises(UsageError, match=said):
        compare(course, {"a.py": program(0)}, [past])


def test_a_handout_has_none_of_it(course):
    assert not [
        name
        for name in vendored_grader(read_rubric(course / "rubric.yaml"), "")
        if "similar" in name
    ]


@pytest.mark.slow
def test_the_command_changes_no_score_and_no_students_report(course):
    write(course / "class", {f"{id}.py": GIVEN + program(0) for id in ("a", "similar")})
    write(course / "class/old", {"x.py": program(0)})
    out, runs = course / "out", []
    for options in (["--past", "class/old"], ["--similar"], []):
        run = grade("class", "class", "--out", "out", *options, cwd=course)
        assert run.returncode == 0, run.stderr
        kept = {path: path.read_bytes() for path in out.glob("students/[as]*/*")}
        runs.append(
            (kept, (out / "grades.csv").read_text("utf-8"), (out / "index.html").read_text("utf-8"))
        )
        if "--past" in options:
            assert "a,old/x," in (out / RANKING).read_text("utf-8") and "Found 2 " in run.stdout
            (course / "class/old").rename(course / "old")
    assert runs[0][:2] == runs[1][:2] == runs[2][:2] and len(runs[0][0]) == 4
    assert [f'href="{PAGE}"' in index for *_, index in runs] == [True, True, False]
    assert "earlier run with --similar" in run.stdout and "Hide names" in (out / PAGE).read_text(
        "utf-8"
    )


@pytest.mark.slow
def test_the_page_in_a_browser(course):
    (course / "student_template/provided.py").unlink()  # Its functions begin as these do.
    parts = functions(0, count=12)
    files = {
        "Zoë <i>Sample.py": f"# Zoë Sample\n{GIVEN}{''.join(parts)}print('</script>')  # Sam's\n__author__ = 'ZOE sample'\nzoeSample = 1",
        "Sample B.py": "".join(reversed(parts)),
        **{f"Sample {id}.py": program(1) for id in "CDE"},
    }
    write(course, {"similar.html": compare(course, files)[0].encode()})
    with real_browser() as browser:
        page, problems = browser.new_page(), []
        page.on("pageerror", problems.append)
        page.goto((course / "similar.html").as_uri())
        page.locator(".cluster a").first.click()
        page.wait_for_selector("#pair2[open]")
        pair = page.locator("#pair1")
        pair.locator("summary").click()
        assert "Zoë <i>Sample" in pair.inner_text() and "print('</script>')" in pair.inner_text()
        pair.locator("#pair1a1").click()
        assert pair.locator(".pane").last.evaluate("it => it.scrollTop") > 500
        left, right = (
            pane.locator(".chosen > span").all_inner_texts() for pane in pair.locator(".pane").all()
        )
        assert left == right and len(left) == 7

        page.get_by_label("Hide names").check()
        assert "Sample" not in page.inner_text("body") and "Student 1" in pair.inner_text()
        assert not any(name in pair.inner_text().lower() for name in ("sam's", "sample", "zoe"))
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert page.locator("body").evaluate(WORST_CONTRAST) >= 4.5
        page.evaluate("window.print = () => {}; 0")
        pair.get_by_role("button", name="Print this pair").click()
        page.emulate_media(media="print")
        assert page.locator(".pair:visible").count() == 1 and page.locator(".overview").is_hidden()
        assert not problems


@pytest.mark.parametrize(
    "line",
    [
        "a = 'Siobhán O\\'Brien'",
        "obrien_x = 1",
        "a = 'sobrien@x.edu'",
        "a = '作者田中です'",
        "a = 4021",
    ],
)
def test_every_known_name_and_id_is_masked(line):
    names = Names(["Siobhán O'Brien", "美咲 田中", "4021", "Max Li", "7"])
    shown = re.sub(
        r'<span class="named">.*?</span>', "", names.mask(*highlighted_lines(line.encode()))
    )
    assert not re.search("(?i)siobh|brien|田中|4021", shown)
    (code,) = highlighted_lines(b"li = max(7, a < b)")
    assert names.mask(code) == code


def test_a_renamed_line_of_the_template_is_not_the_students_own():
    provided = Provided(python("def mean(values):\n    total = 0\n    ...\n"))
    own = provided.own_tokens(python("def mean(xs):\n    acc = 0\n    n = 0\n    return acc\n"))
    assert {token.line for token in own} == {2, 3}


def test_a_name_that_the_platform_ran_together_is_masked():
    (line,) = highlighted_lines(b'a = "Mira Quell and Sam O\'Brien"')
    shown = re.sub(
        r'<span class="named">.*?</span>', "", Names(["quellmira", "Sam OBrien"]).mask(line)
    )
    assert not re.search("Mira|Quell|Sam|Brien", shown) and " and " in shown
