"""Partners, sections, and naming the platform. All the people are samples."""

import contextlib

import pytest
from corpus import pack
from support import write

from grader.classroom.platforms.download import read_download
from grader.classroom.platforms.groups import read_groups, with_groups, without_strangers
from grader.classroom.platforms.naming import Hints
from grader.classroom.platforms.tables import Table
from grader.errors import UsageError
from grader.intake import Template

TEMPLATE = Template(("stats.py",), {}, {})


def download(folder, files, platform=""):
    with contextlib.ExitStack() as stack:
        return read_download(write(folder, files), Hints(TEMPLATE.wanted, (), platform), (), stack)


def work_of(student):
    work = student.read(TEMPLATE)
    return "?" if work.needs_review else work.files["stats.py"].decode()


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a/stats.py": "A", "c/stats.py": "C"}, {"a": "A", "b": "A", "c": "C"}),
        ({"a/stats.py": "A", "b/stats.py": "A"}, {"a": "A", "b": "A"}),
        ({"a/stats.py": "A", "b/stats.py": "B"}, {"a": "?", "b": "?"}),
        ({"Otters/stats.py": "A", "c/stats.py": "C"}, {"a": "A", "b": "A", "c": "C"}),
        (
            {"L_a_attempt_2026-10-01-10-00-00_stats.py": "old", "L_b_attempt_2026-10-02-10-00-00_stats.py": "new"},
            {"a": "new", "b": "new"},
        ),
    ],
)  # fmt: skip
def test_partners_share_one_piece_of_work(tmp_path, files, expected):
    write(tmp_path, {"groups.csv": "ID;Group\na;Otters\nb; otters\nc;\nd;Idle\n".encode("utf-16")})
    groups = read_groups(tmp_path / "groups.csv")
    students, idle = with_groups(download(tmp_path / "class", files).students, groups)
    assert ({each.id: work_of(each) for each in students}, idle) == (expected, ["Idle"])
    assert {each.id: each.partners for each in students if each.group} == {"a": ("b",), "b": ("a",)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("group,id\n,a\n", "names no group"),
        ("a,b\n", "columns group and id"),
        ("group,id\nOne,a,b\n", "one id on each line"),
        ("group,id\nOne,a\nTwo,a\n", 'in the groups "One" and "Two"'),
    ],
)
def test_a_bad_groups_file_says_why(tmp_path, text, words):
    with pytest.raises(UsageError, match=words):
        with_groups([], read_groups(write(tmp_path, {"g.csv": text}) / "g.csv"))


def test_a_number_names_a_student_and_not_a_group(tmp_path):
    students = download(tmp_path, {"1/stats.py": "A", "2/stats.py": "B"}).students
    students, _ = with_groups(students, {"1": {"2": "2", "3": "3"}})
    assert {each.id: work_of(each) for each in students} == {"1": "A", "2": "B", "3": "B"}


def canvas(*ids):
    return pack("zip", {f"sample{id}_{id}_990_stats.py": b"A" for id in ids})


@pytest.mark.parametrize(
    ("names", "platform", "expected"),
    [
        ("1/a/ 1/b/ 2/c/ 2/d/", "", "1:a 1:b 2:c 2:d"),
        ("a/draft/ a/final/ b/draft/ b/final/", "", ":a :b"),
        ("a/v1/ a/v2/ b/src/", "", ":a :b"),
        ("1/a/ 1/b/ 2/c/", "sections", "1:a 1:b 2:c"),
        ("1/a/ 1/b/ 2/c/ 2/d/", "folder", ":1 :2"),
        ("a_2026_1_ b_2027_1_", "folder", ":a_2026_1_stats :b_2027_1_stats"),
    ],
)
def test_sections(tmp_path, names, platform, expected):
    found = download(tmp_path, {f"{name}stats.py": "A" for name in names.split()}, platform)
    assert " ".join(f"{each.section}:{each.id}" for each in found.students) == expected


def test_each_section_may_be_a_platforms_download(tmp_path):
    found = download(tmp_path, {"one.zip": canvas(101, 102), "two.zip": canvas(103, 104)})
    assert found.platform == "Canvas" and [work_of(each) for each in found.students] == ["A"] * 4
    with pytest.raises(UsageError, match="named as Moodle names it"):
        download(tmp_path, {}, "moodle")


def test_one_id_in_two_sections_is_for_review(tmp_path):
    found = download(tmp_path, {"1/a/stats.py": "A", "2/a/stats.py": "B"}, "sections")
    assert [work_of(each) for each in found.students] == ["?", "?"]


@pytest.mark.parametrize(
    ("ids", "book", "kept"),
    [
        (["4021", "4022", "4023 4024", "Sample B", "402l"], None, ["4021", "4022"]),
        (
            ["4021", "4022", "4099", "sb"],
            [["ID", "Login"], ["4021", "sa"], ["4022", "sb"]],
            ["4021", "4022"],
        ),
    ],
)
def test_a_row_that_is_nobodys_is_listed_and_makes_no_student(tmp_path, ids, book, kept):
    students = download(tmp_path, {"4021/stats.py": "A", "4030/stats.py": "B"}).students
    listed = {"Otters": dict(zip(ids, ids, strict=True))}
    groups, problems = without_strangers(listed, students, book and Table(book))
    assert list(groups["Otters"]) == kept and len(problems) == len(ids) - len(kept)


def test_groups_that_moodle_writes_alike_are_refused(tmp_path):
    students = download(tmp_path, {"A1_7_assignsubmission_file/stats.py": "A"}).students
    with pytest.raises(UsageError, match='"A:1" or of "A1"'):
        with_groups(students, {"A:1": {"1": "1"}, "A1": {"2": "2"}})


def test_brightspace_without_a_space_has_its_time_and_number(tmp_path):
    name = "61-88 - N08 - Sample Berg-Rao- 1 October, 2026 914 PM - stats.py"
    (student,) = download(tmp_path, {name: "A"}).students
    assert (student.name, student.aliases) == ("Sample Berg-Rao", ("N08",))
    assert student.submitted == "2026-10-01 21:14"
