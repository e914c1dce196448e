"""How the markers' files are merged."""

import json
from itertools import permutations

import pytest

from grader.errors import UsageError
from grader.marking.desk import Desk, Part
from grader.marking.log import (
    Comment,
    Item,
    Mark,
    Rename,
    Undo,
    append,
    log_path,
    prepare,
    read_logs,
)
from grader.marking.marks import Marks
from grader.marking.notebooks import extras_of_cells
from grader.marking.sheet import Answer, Question, Work, save_sheet

STYLE = Question("Style", 3, {"Names": -1, "Long": -2.5})


def mark(id, *items, replaces="", work="w", done=True, **more):
    """The id's letter is the marker."""
    return Mark(
        id=id, marker=id[0], replaces=replaces.split(), criterion="Style", work=work,
        items=list(items), done=done, students=["s"], **more,
    )  # fmt: skip


def item(id, points, replaces=""):
    return Item(id=id, replaces=replaces.split(), criterion="Style", text="New", points=points)


def rename(id, text, to, replaces=""):
    return Rename(
        id=id, replaces=replaces.split(), criterion="Style", text=text, to=to, seen=["i1"]
    )


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([], ""),
        ([mark("a1")], 3),
        ([mark("a1", "Names", "Long")], 0),
        ([mark("a1", done=False, comments=[Comment("Hm")])], ""),
        ([mark("a1", "Names"), mark("a1", "Names")], 2),
        ([mark("a1", "Names"), mark("b1", "Names")], 2),
        ([mark("a1", "Names"), mark("b1", "Long")], "a and b disagree"),
        ([mark("a1", "Names"), mark("b1", "Long", replaces="a1")], 0.5),
        ([mark("a1", "Names"), mark("b1", "Long", replaces="a1"), mark("a2", replaces="a1")], "disagree"),
        ([mark("a1", "Names"), mark("b1", "Long"), mark("c1", replaces="a1 b1")], 3),
        ([mark("a1", "Names"), mark("a2", replaces="a1"), Undo(id="u", replaces=["a2"])], 2),
        ([mark("a1", "Names"), mark("a2", replaces="a1"), Undo(id="u", replaces=["a2"]), mark("b1", "Long", replaces="a2")], 0.5),
        ([mark("a1", "Names", work="older")], "changed since it was marked"),
        ([mark("a1", "Gone")], '"Gone", which is no longer there'),
        ([mark("a1", from_zero=True)], "counted from 0"),
        ([mark("a1", "New"), item("i1", -1), item("i2", -0.5, "i1")], 2.5),
        ([mark("a1", "New"), item("i1", -1), item("i2", -0.5)], "disagree on the points"),
        ([mark("b1", "New"), item("i1", -1), Undo(id="u", replaces=["i1"])], 2),
        ([mark("a1", "New"), item("i1", -1), rename("r1", "New", "Newer")], 2),
        ([mark("a1", "New"), mark("b1", "Newer"), item("i1", -1), rename("r1", "New", "Newer")], 2),
        ([mark("a1", "Newer"), item("i1", -1), rename("r1", "New", "Newer"), rename("r2", "Newer", "New", "r1")], 2),
        ([mark("a1", "New", "Names"), item("i1", -1), rename("r1", "New", "")], 2),
        ([mark("a1", "New"), item("i1", -1), rename("r1", "New", ""), rename("r2", "New", "Newer")], 2),
        ([mark("b1", "New"), item("i1", -1), item("i2", -3), rename("r1", "New", "")], "disagree on the points"),
        ([mark("a1", "Gone"), rename("r1", "Gone", "Long")], 0.5),
        ([mark("a1", "Names"), rename("r1", "Names", "")], 2),
    ],
)  # fmt: skip
def test_the_order_of_the_lines_never_matters(entries, expected):
    for order in permutations(entries):
        standing = Marks(order).standing(STYLE, "w", ["s"])
        if isinstance(expected, str):
            assert standing.score is None and expected in standing.problem
            assert bool(standing.problem) == bool(expected)
        else:
            assert standing.score == expected


@pytest.mark.parametrize(
    ("points", "from_zero"),
    [([], False), ([-1], False), ([-1, 0.5], False), ([1], True), ([2, 1, -0.5], True)],
)
def test_where_the_score_starts(points, from_zero):
    assert Question("Q", 3, {str(each): each for each in points}).from_zero == from_zero


def test_an_item_made_at_a_line_is_shown_and_counted_once():
    comments = [Comment("Names", "a.py", line, "x = 1") for line in (4, 2)]
    standing = Marks([mark("a1", "Names", comments=comments)]).standing(STYLE, "w", [])
    assert [(each.line.number, each.points) for each in standing.remarks] == [(2, -1), (4, 0)]


def test_work_is_identical_only_if_all_of_it_is_known_to_be():
    assert Work({"a": b"1"}).key("x") == Work({"a": b"1"}).key("y")
    assert Work({}, {"a.pdf": b"1"}).key("x") != Work({}, {"a.pdf": b"2"}).key("y")
    assert Work({}, {}, ["a.mp4"]).key("x") != Work({}, {}, ["a.mp4"]).key("y")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_that_git_or_an_editor_touched_is_read_and_added_to(tmp_path, encoding):
    path, entries = log_path(tmp_path, "../Zoë"), [mark("a1", "Zoë"), mark("a2"), mark("a3")]
    append(path, entries[0])
    append(path, entries[1])
    one, two = path.read_text("utf-8").splitlines()
    path.write_bytes(f"<<<<<<< HEAD\r\n{one}\r\n=======\r\n{two}\r\n>>>>>>> b".encode(encoding))
    prepare(path)
    append(path, entries[2])
    assert path.parent == tmp_path / "marks" and read_logs(tmp_path) == entries
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(UsageError, match="line 6, is damaged"):
        read_logs(tmp_path)


def test_a_write_that_fails_midway_leaves_nothing_behind(tmp_path):
    resource, path = pytest.importorskip("resource"), log_path(tmp_path, "a")
    append(path, mark("a1", "Names"))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 20, limits[1]))
    try:
        with pytest.raises(UsageError, match="Cannot write"):
            append(path, mark("a2"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    append(path, mark("a3", "Long"))
    assert [entry.id for entry in read_logs(tmp_path)] == ["a1", "a3"]


def test_an_answer_stays_in_its_part_whatever_else_arrives(tmp_path):
    def parts(keys):
        save_sheet(tmp_path, "Lab", [STYLE], [Answer(key, {}, [], 0) for key in keys])
        desks = (Desk(tmp_path, "a", Part(number, 2)) for number in (1, 2))
        return ["".join(it["key"] for it in desk.state()["answers"]) for desk in desks]

    assert parts("cdef") == ["ce", "df"]
    assert parts("abdef") == ["ae", "bdf"]
    assert parts("abcdefg") == ["aceg", "bdf"]


def test_notebooks_that_differ_in_prose_pictures_or_output_are_different_work():
    def key(**cell):
        saved = json.dumps({"cells": [{"cell_type": "markdown", "source": "x" * 5000, **cell}]})
        return Work({"a.ipynb": b""}, cells={"a.ipynb": extras_of_cells(saved.encode())}).key("s")

    def printed(*texts):
        return key(
            cell_type="code", outputs=[{"output_type": "stream", "text": it} for it in texts]
        )

    pasted = [key(attachments={"a.png": {"image/png": content}}) for content in ("AA==", "BB==")]
    inline = [key(source=f"![](data:image/png;base64,{content})") for content in ("AA==", "BB==")]
    keys = [key(), key(source="x" * 5000 + "!"), *pasted, *inline, printed("1"), printed("2")]
    assert len(set(keys)) == len(keys)
    assert key(id="another", metadata={"a": 1}) == key() and printed("1", "2") == printed(["12"])
