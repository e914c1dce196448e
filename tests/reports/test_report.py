"""report.html in a real browser."""

import pytest
from support import ROOT, SAMPLES, WORST_CONTRAST, grade, real_browser, write

from grader.reports.highlight import highlighted_lines
from grader.reports.html import _with_code, render_report

pytestmark = pytest.mark.slow


def test_the_report_in_a_browser(tmp_path):
    war = (SAMPLES / "keeps-last-card" / "war_game.py").read_text()
    hostile = (
        "    print(type(1), '</pre><img src=x onerror=alert(1)>' + 'w' * 300)\n    "
        "values[len(values)]\n"
    )
    magpie = (SAMPLES / "table-typo" / "magpie.py").read_text()
    work = write(tmp_path / "work", {"war_game.py": war + hostile, "magpie.py": magpie})
    grade(work, "--out", tmp_path, cwd=ROOT)
    address = (tmp_path / "report.html").as_uri()
    with real_browser() as browser:
        page = browser.new_page(java_script_enabled=False)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        assert requests == [address]
        assert page.locator("script, img, link, iframe").count() == 0

        text = page.inner_text("body")
        order = [
            "67 / 100",
            "Fix this first",
            "Criterion",
            "What to fix",
            "shift_forward([4, 9, 2, 11])",
            "Your code\n",
        ]
        assert [text.index(part) for part in order] == sorted(text.index(part) for part in order)
        assert "<code>" not in text
        assert "<class 'int'> </pre><img src=x" in text
        assert (
            "Crashed Ends a full list" in text and "≠ 26" in text and "✗" in text
        )  # not colour alone
        assert "negative and large" not in text and "grader/" not in text and "test_war" not in text

        wanted, got = (
            page.locator(f".different .{side}").bounding_box() for side in ("wanted", "got")
        )
        assert wanted["y"] == got["y"] and wanted["x"] < got["x"]
        assert page.locator(".different .got mark").all_inner_texts() == ["i"]
        page.locator(".facts a").first.click()
        assert page.locator(":target").inner_text().strip() == "values[len(values)]"
        assert "points at stake" in text and "Printed at" in text
        assert page.locator(".source .k").first.inner_text() == "import"

        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        backgrounds = []
        for media, scheme in (("screen", "light"), ("screen", "dark"), ("print", "dark")):
            page.emulate_media(media=media, color_scheme=scheme)
            assert page.locator("body").evaluate(WORST_CONTRAST) >= 4.5
            backgrounds.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(set(backgrounds)) == 3 and backgrounds[2] == "rgb(255, 255, 255)"
        # A student's print leaves out what is folded, and a print for staff has all of it.
        folded = page.locator("details:not([open]) li").first
        assert not folded.evaluate("item => item.checkVisibility()")
        page.locator("main").evaluate("main => main.classList.remove('brief')")
        assert folded.evaluate("item => item.checkVisibility()")


def test_backticks_become_code_and_nothing_else_becomes_markup():
    assert _with_code("`a<b` <i>") == "<code>a&lt;b</code> &lt;i&gt;"


def test_punctuation_is_escaped_and_does_not_hide_what_follows():
    (line,) = highlighted_lines(b"x = [-1,'<b>'] <f(not y)#&")
    assert line == (
        'x = [-<span class="n">1</span>,<span class="s">&#x27;</span>'
        '<span class="s">&lt;b&gt;</span><span class="s">&#x27;</span>] &lt;f('
        '<span class="k">not</span> y)<span class="c">#&amp;</span>'
    )


def test_on_a_phone_the_cell_that_differs_is_in_view(make):
    checks = "from work import f\ndef test_it(): assert f() == list(range(100000, 100014))"
    result = make(checks).grade("def f(): return [*range(100000, 100013), 5]")
    with real_browser() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.set_content(render_report(result, {}))
        cell = page.locator(".cells .got mark").bounding_box()
        assert cell["x"] + cell["width"] < 350
