"""The cache of compiled templates never changes a page, whatever state it is in."""

import jinja2
from support import write

from grader.reports.template_cache import TemplateCache


def render(folder, source, **options):
    settings = write(folder, {"settings.py": repr(options)}) / "settings.py"
    cache = TemplateCache(folder / "cache", settings)
    loader = jinja2.DictLoader({"page": source})
    pages = jinja2.Environment(loader=loader, bytecode_cache=cache, **options)
    return pages.get_template("page").render(text="<b>")


def test_a_template_is_compiled_once(tmp_path, monkeypatch):
    render(tmp_path, "{{ text }}")
    monkeypatch.delattr(jinja2.Environment, "compile")
    assert render(tmp_path, "{{ text }}") == "<b>"


def test_a_change_to_the_template_or_the_settings_shows(tmp_path):
    assert render(tmp_path, "{{ text }}") == "<b>"
    assert render(tmp_path, "{{ text }}!") == "<b>!"
    assert render(tmp_path, "{{ text }}!", autoescape=True) == "&lt;b&gt;!"


def test_a_file_that_was_cut_short_is_ignored(tmp_path):
    render(tmp_path, "{{ text }}")
    (cached,) = (tmp_path / "cache").iterdir()
    whole = cached.read_bytes()
    for length in (0, 20, len(whole) // 2):
        cached.write_bytes(whole[:length])
        assert render(tmp_path, "{{ text }}") == "<b>"


def test_a_cache_that_cannot_be_written_is_ignored(tmp_path):
    write(tmp_path, {"cache": "a file, where the folder should be"})
    assert render(tmp_path, "{{ text }}") == "<b>"
