"""`grade by-hand` in a real browser. All the people are samples."""

import contextlib
import re
import subprocess

import psutil
import pytest
from playwright.sync_api import expect
from support import GRADE, WORST_CONTRAST, grade, real_browser

from grader.marking.desk import Desk, Part
from grader.marking.log import read_logs
from grader.marking.marks import Marks
from grader.marking.server import make_app
from grader.marking.sheet import (
    Answer,
    Question,
    Work,
    load_sheet,
    save_sheet,
    save_work,
    work_path,
)
from grader.model.notebook import Cell, as_python_file
from grader.model.result import CheckResult, Line

STYLE = Question("Style", 3, {"Unclear names": -1, "Too <b>long</b>": -0.5})
ESSAY = Question("Essay", 2, {"Says why": 2})
MARKUP = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"
PARAGRAPH = "A long answer. " * 100 + MARKUP


@pytest.fixture
def folder(tmp_path):
    failed = CheckResult("t", "crashed", MARKUP, "Empty list", trace=[Line("work.py", 2, "")])
    answers = []
    for key in "abc":
        files = {"work.py": f"def {key}():\n    return 1  # {MARKUP}\n".encode()}
        files["answer.md"] = PARAGRAPH.encode("utf-16")
        others = {"page.html": MARKUP.encode(), "scan.pdf": b"%PDF-1.4"}
        save_work(tmp_path, key, Work(files, others))
        answers.append(Answer(key, {key: f"Sample {key.upper()}"}, [failed] * (key == "a"), 4))
    save_sheet(tmp_path, "Lab", [STYLE, ESSAY], answers)
    return tmp_path


@pytest.fixture(scope="module")
def browser():
    with real_browser() as browser:
        yield browser


@pytest.fixture
def start(folder, browser):
    """Runs the command, and gives its page and its process."""
    with contextlib.ExitStack() as stack:

        def start(marker, *options):
            command = [*GRADE, "by-hand", folder, "--no-browser", "--marker", marker, *options]
            run = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(run.kill)
            address = next(line.split()[1] for line in run.stdout if line.startswith("Open "))
            page = stack.enter_context(contextlib.closing(browser.new_page()))
            page.goto(address)
            page.wait_for_selector("[data-line]")
            return page, run

        yield start


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)
        page.wait_for_selector("[data-line]", state="attached")


def standings(page, folder, question=STYLE):
    expect(page.locator("#saved")).to_have_text("Saved")
    marks = Marks(read_logs(folder))
    return [marks.standing(question, key, ()) for key in "abc"]


def scores(page, folder, question=STYLE):
    return [each.score for each in standings(page, folder, question)]


@pytest.mark.slow
def test_marking_by_keys_with_undo_and_a_kill(start, folder):
    page, run = start("one")
    assert {each.laddr.ip for each in psutil.Process(run.pid).net_connections()} == {"127.0.0.1"}
    expect(page.locator("#checks")).to_contain_text(f"Empty list {MARKUP}")
    expect(page.locator('[data-file="answer.md"]')).to_contain_text(PARAGRAPH)
    expect(page.locator("#work .marked")).to_contain_text("return 1")
    assert page.locator("#work img, #work script, #checks img, #items span b").count() == 0
    assert page.locator("#work .k").count() == 2 and "Sample A" not in page.content()
    assert page.locator("body").evaluate(WORST_CONTRAST) >= 4.5
    press(page, "n")
    expect(page.locator("#names")).to_have_text("Sample A")

    page.click('[data-file="work.py"] summary')
    press(page, "ArrowRight")
    expect(page.locator('[data-file="work.py"] .source')).to_be_hidden()
    page.click('[data-file="work.py"] summary')
    press(page, "ArrowLeft Enter Enter Enter")  # Moving on gives nobody a mark.
    assert scores(page, folder) == [None] * 3
    press(page, "1 2 Enter 0 Enter 2")
    assert scores(page, folder) == [1.5, 3, 2.5]
    expect(page.locator("#left")).to_have_text("All marked")
    press(page, "u u")
    expect(page.locator("#position")).to_have_text("Answer 2 of 3")
    expect(page.locator("#left")).to_have_text("2 left")
    press(page, "1 Enter 1 1 0 Enter 1")
    assert (scores(page, folder), scores(page, folder, ESSAY)) == ([1.5, 2, 3], [2, None, None])
    assert page.title() == "Essay · Lab"

    run.kill()
    run.wait()
    press(page, "Enter 1")
    expect(page.locator("#failure")).to_contain_text("was not saved")
    page, _ = start("one")
    expect(page.locator("#position")).to_have_text("Answer 2 of 3")
    expect(page.locator("#questions")).to_have_text("Style✓Essay2 left")


@pytest.mark.slow
def test_a_comment_becomes_an_item_whose_points_reach_everyone(start, folder):
    page, _ = start("one")
    page.click('[data-file="work.py"] [data-line="1"]')
    page.keyboard.type("Add 1 <i>docstring")
    page.click("text=Next unmarked")  # The draft is not lost.
    press(page, "Enter")
    expect(page.locator("#work .remark")).to_contain_text("Add 1 <i>docstring")
    assert scores(page, folder) == [None] * 3
    page.click("text=Make an item")
    page.keyboard.type("-0.25")
    press(page, "Enter Enter 3 c")
    page.keyboard.type("Well done")
    press(page, "Enter")
    first, second, _ = standings(page, folder)
    assert (first.score, first.remarks[0].line) == (2.75, Line("work.py", 1, "def a():"))
    assert [each.text for each in second.remarks] == ["Add 1 <i>docstring", "Well done"]
    page.click("#items >> text=Edit")
    page.fill("[name=points]", "-2")
    press(page, "Enter")
    assert scores(page, folder) == [1, 1, None]
    press(page, "Control+z")
    assert scores(page, folder) == [2.75, 2.75, None]


@pytest.mark.slow
def test_two_markers_who_disagree_are_shown_both_marks(start, folder):
    page, _ = start("one")
    press(page, "1")
    standings(page, folder)
    away = (folder / "marks/one.jsonl").rename(folder / "away")
    other, _ = start("two", "--part", "1/2")
    expect(other.locator("#left")).to_have_text("2 left")
    press(other, "2 Enter 0")
    assert scores(other, folder) == [2.5, None, 3]
    away.rename(folder / "marks/one.jsonl")
    expect(page.locator("#problem")).to_contain_text("The marks of one and two disagree.")
    assert scores(page, folder) == [None, None, 3]
    press(page, "c")
    page.keyboard.type("Let us talk.")
    page.fill(".editor input", "-1")
    press(page, "Enter")
    assert "Settle" in page.locator(".editor textarea").evaluate("it => it.validationMessage")
    page.fill(".editor input", "")
    press(page, "Enter")
    assert "one and two disagree" in standings(page, folder)[0].problem
    page.click("#problem p:has-text('two:') button")
    assert "Let us talk." in [remark.text for remark in standings(page, folder)[0].remarks]
    assert scores(page, folder) == [2.5, None, 3]


def add_item(page, text, points):
    press(page, "i")
    page.fill(".editor textarea", text)
    page.fill(".editor input", points)
    page.keyboard.press("Enter")


@pytest.mark.slow
def test_an_item_is_reworded_and_deleted_with_its_marks(start, folder):
    page, _ = start("one")
    add_item(page, "Slow", "-2")
    press(page, "Enter")
    add_item(page, "Slow", "-1")  # Other points for the same item are refused, and not ignored.
    assert "worth -2" in page.locator(".editor textarea").evaluate("it => it.validationMessage")
    page.fill(".editor input", "")
    press(page, "Enter")
    assert scores(page, folder) == [1, 1, None]
    for old, new, points in (("Slow", "Too slow", "-1.5"), ("Too slow", "Slow", "-1")):
        page.click(f".item:has-text('{old}') >> text=Edit")
        page.fill(".editor textarea", new)
        page.fill(".editor input", points)
        press(page, "Enter")
        found = standings(page, folder)[:2]
        assert [(it.score, it.remarks[0].text) for it in found] == [(3 + float(points), new)] * 2
    page.on("dialog", lambda dialog: dialog.accept())
    page.click(".item:has-text('Slow') >> text=Edit")
    page.click("text=Delete item")
    assert scores(page, folder) == [3, 3, None]
    press(page, "u")
    assert scores(page, folder) == [2, 2, None]


@pytest.mark.slow
def test_a_mark_whose_item_was_reworded_in_the_rubric_keeps_its_points(start, folder):
    page, _ = start("one")
    press(page, "1 Enter 1 2")
    standings(page, folder)
    reworded = Question("Style", 3, {"Vague names": -1, "Too <b>long</b>": -0.5})
    save_sheet(folder, "Lab", [reworded], load_sheet(folder).answers)
    expect(page.locator("#problem")).to_contain_text("“Unclear names” is now")
    assert page.get_by_text("Use this").count() == 0
    page.click("#problem >> text=Vague names")
    assert scores(page, folder, reworded) == [2, 1.5, None]
    expect(page.locator("#left")).to_have_text("1 left")


@pytest.mark.slow
def test_a_line_is_commented_on_by_keyboard(start, folder):
    page, _ = start("one")
    press(page, "l ArrowDown ArrowDown ArrowUp Enter")
    page.keyboard.type("Why 1?")
    press(page, "Enter 0")
    (remark,) = standings(page, folder)[0].remarks
    assert (remark.text, remark.line.place) == ("Why 1?", "work.py, line 2")


@pytest.mark.slow
def test_a_notebook_is_shown_by_cells_and_none_of_it_runs(start, folder):
    code = "x = 1\ny = 2"
    notebook = as_python_file([Cell("markdown", PARAGRAPH, "#"), Cell("code", code, code)])
    work_path(folder, "a").unlink()
    save_work(folder, "a", Work({"lab.ipynb": notebook}))
    page, _ = start("one")
    expect(page.locator(".prose")).to_have_text(PARAGRAPH)
    for place in (".prose", "text=y = 2"):
        page.click(place)
        page.keyboard.type("Why?")
        press(page, "Enter")
    press(page, "0")
    places = [each.line.place for each in standings(page, folder)[0].remarks]
    assert places == ["cell 1, line 1", "cell 2, line 2"]
    assert page.locator("#work img, #work script").count() == 0 and page.title() == "Style · Lab"


def test_nothing_is_served_or_stored_without_the_token(folder):
    client = make_app(Desk(folder, "one", Part()), "token").test_client()
    entry = [{"kind": "mark", "id": "1", "criterion": "Style", "work": "a", "done": True}]
    assert [client.get(path).status_code for path in ("/", "/state", "/tokén/state")] == [403] * 3
    assert client.post("/wrong/entries", json=entry).status_code == 403
    assert client.get("/token/state", headers={"Host": "other.example"}).status_code == 400
    assert client.post("/token/entries", json=[{"kind": "mark"}]).status_code == 409
    assert client.get("/token/work/sheet").status_code == 404 and read_logs(folder) == []
    page = client.get("/token/work/a/2")
    assert page.mimetype == "application/octet-stream" and page.text == MARKUP
    assert page.headers["Content-Disposition"].startswith("attachment")


def test_a_folder_with_nothing_to_mark_says_what_to_do(tmp_path):
    run = grade("by-hand", ".", "--marker", "one", cwd=tmp_path)
    assert run.returncode == 2 and re.search("nothing to mark.*by_hand: true", run.stderr)
