"""Each platform's download. All the people are samples."""

import contextlib

import pytest
from corpus import pack
from support import write

from grader.classroom.platforms.download import read_download
from grader.classroom.platforms.naming import Hints
from grader.errors import UsageError
from grader.intake import Template

TEMPLATE = Template(("stats.py", "main.py"), {}, {})
RECEIPT = "Name: Sample One (s_one)\nComments:\nName: X (y)\nFiles:\n\tOriginal filename: stats.py\n\tFilename: {}\n"
OLD, NEW = (f"Lab_1_s_one_attempt_2026-10-0{day}-21-14-09" for day in (1, 2))
GRADESCOPE = """\
---
submission_1:
  :submitters:
  - :name: Sample One
    :sid: '0880'
  - :name: Sample Two
    :email: two@example.edu
  :created_at: 2026-10-02 21:14:09.000000000 Z
...
submission_2:
  :submitters: []
"""
DOWNLOADS = {
    "Canvas": (
        {
            "onesample_LATE_4021_990113_stats-1.py": "A", "onesample_LATE_4021_990114_main.py": "a",
            "onesample_4022_990240_stats-0b9f6c1e-52aa-4c07-9d31-7e5a8c4f2b10.py": "B",
            "LATE_anon_k7Qp2_990115_work.zip": pack("zip", {"x/stats.py": b"C"}),
            "team_1_4023_990116_stats.py": "D", "zoë_4024_text.html": "hi", "notes.txt": "",
        },
        {("4021", "yes", "Aa"), ("4022", "no", "B"), ("k7Qp2", "yes", "C"), ("4023", "no", "D"), ("4024", "no", "?")},
        ["notes.txt"],
    ),
    "Moodle": (
        {
            "Sample One_31_assignsubmission_file/src/stats.py": "A", "Sample One_31_assignsubmission_onlinetext/onlinetext.html": "",
            "Sample One_32_assignsubmission_file_/stats.py": "B", "Participant_33_assignsubmission_file_stats.py": "C",
            "Participant_33_assignsubmission_file_main.py": "c", "Default group_assignsubmission_file/stats.py": "D",
        },
        {("31", "", "A"), ("32", "", "B"), ("33", "", "Cc"), ("Default group", "", "D")},
        [],
    ),
    "Blackboard": (
        {
            f"{OLD}.txt": RECEIPT.format(f"{OLD}_stats.py"), f"{OLD}_stats.py": "old",
            f"{NEW}.txt": RECEIPT.format(f"{NEW}_st%20ats.py"), f"{NEW}_st%20ats.py": "A",
            "Lab_1_two_attempt_2026-10-02-01-00-00_stats.py": "B",
        },
        {("s_one", "2026-10-02 21:14:09", "A"), ("two", "2026-10-02 01:00:00", "B")},
        [],
    ),
    "Brightspace": (
        {
            "61-88 - Sample One - Oct 2, 2026 114 PM/stats.py": "A", "61-88 - Sample One - Oct 2, 2026 1130 AM/stats.py": "old",
            "61-88 - Sample One - Sep 30, 2026 914 PM/stats.py": "older", "index.html": "",
            "62-88 - Two - Sample - Oct 2, 2026 914 PM - stats.py": "B", "62-88 - Two - Sample - Oct 1, 2026 914 PM - main.py": "b",
        },
        {("61", "2026-10-02 13:14", "A"), ("62", "2026-10-02 21:14", "B?")},
        ["index.html"],
    ),
    "Gradescope": (
        {"export/submission_metadata.yml": GRADESCOPE, "export/submission_1/stats.py": "A", "export/submission_2/stats.py": "B"},
        {("0880", "2026-10-02 21:14:09 Z", "A"), ("two@example.edu", "2026-10-02 21:14:09 Z", "A")},
        ["submission_2"],
    ),
    "a folder of submissions": (
        {
            "a.b/stats.py": "A", "a.b/.git/stats.py": "", "c.v2.tar.gz": pack("tar.gz", {"stats.py": b"C"}), "D/stats.py": "D",
            "d.zip": pack("zip", {"stats.py": b"d"}), "e/stats.py": "E", "e.zip": pack("zip", {"stats.py": b"e"}),
            "f.pdf": "", "g.zip": "damaged", "roster.csv": "", "x_2026_1_stats.py": "", "y_2026_1_stats.py": "", ".DS_Store": "",
        },
        {
            ("a.b", "", "A"), ("c.v2", "", "C"), ("D", "", "D?"), ("d", "", "d?"), ("e", "", "E?"), ("e~2", "", "e?"),
            ("f", "", "?"), ("g", "", "?"), ("x_2026_1_stats", "", "?"), ("y_2026_1_stats", "", "?"),
        },
        ["roster.csv"],
    ),
}  # fmt: skip


def read(path, ids=()):
    """Each student's id, late mark or time, and work; "?" where it needs review."""
    with contextlib.ExitStack() as stack:
        download = read_download(path, Hints(TEMPLATE.wanted, ids), (), stack)
        found = set()
        for student in download.students:
            work = student.read(TEMPLATE)
            text = "".join(work.files.get(name, b"").decode() for name in TEMPLATE.wanted)
            found.add(
                (student.id, student.late or student.submitted, text + "?" * work.needs_review)
            )
        assert len({student.folder.lower() for student in download.students}) == len(found)
    return download.platform, found, download.unplaced


@pytest.mark.parametrize("form", ["folder", "zip", "wrapped"])
@pytest.mark.parametrize("platform", DOWNLOADS)
def test_a_download_is_recognised_and_nothing_is_dropped(tmp_path, platform, form):
    files, students, unplaced = DOWNLOADS[platform]
    prefix = "download/" * (form == "wrapped" and platform != "Gradescope")
    files = {
        prefix + name: data if type(data) is bytes else data.encode()
        for name, data in files.items()
    }
    path = (
        write(tmp_path, files)
        if form == "folder"
        else write(tmp_path, {"a.zip": pack("zip", files)}) / "a.zip"
    )
    assert read(path) == (platform, students, unplaced)


def only_submission(folder, template):
    with contextlib.ExitStack() as stack:
        (student,) = read_download(folder, Hints(template.wanted), (), stack).students
        return student.read(template)


@pytest.mark.parametrize(
    "newest",
    [{}, {f"{NEW}_main.py": "stub\n\n"}, {f"{NEW}_main.py": ""}],
    ids=["absent", "untouched", "empty"],
)
@pytest.mark.parametrize(
    ("name", "earlier", "verb"),
    [
        ("work.zip", pack("zip", {"x/main.py": b"a"}), "has"),
        ("work.zip", pack("zip", {"in.zip": pack("zip", {"main.py": b"a"})}), "has"),
        ("work.zip", b"damaged", "may have"),
        ("work.rar", b"Rar!\x1a", "may have"),
        ("work.zip", pack("zip", {"stats.py": b"old"}), None),
        ("work.zip", pack("zip", {"stats.py": b"old", "main.py": b"stub"}), None),
        ("work.zip", pack("zip", {"stats.py": b"old", "demo/main.py": b"demo"}), None),
    ],
    ids=["zip", "nested", "damaged", "rar", "replaced", "stub", "provided"],
)
def test_work_that_only_an_earlier_attempt_has_is_for_review(tmp_path, newest, name, earlier, verb):
    template = Template(TEMPLATE.wanted, {"main.py": b"stub"}, {"demo/main.py": b"demo"})
    write(tmp_path, {f"{OLD}_{name}": earlier, f"{NEW}_stats.py": "A", **newest})
    work = only_submission(tmp_path, template)
    assert (work.files["stats.py"], work.needs_review) == (b"A", bool(verb))
    assert (f"{verb} work in main.py that the newest lacks" in work.notes[-1]) == bool(verb)


def test_a_wanted_archive_that_only_an_earlier_attempt_has_is_for_review(tmp_path):
    write(tmp_path, {f"{OLD}_data.zip": pack("zip", {"a.csv": b"1"}), f"{NEW}_stats.py": "A"})
    work = only_submission(tmp_path, Template(("stats.py", "data.zip"), {}, {}))
    assert work.needs_review and "has work in data.zip" in work.notes[-1]


@pytest.mark.parametrize("second", ["stats.py", "work.zip"])
def test_attempts_with_unreadable_times_are_for_review(tmp_path, second):
    times = [f"{day} oct. 2026 à 914" for day in (1, 2)]
    one, other = (f"61-88 - Sample One - {time}" for time in times)
    write(tmp_path, {f"{one}/stats.py": "old", f"{one}/main.py": "old"})
    assert not only_submission(tmp_path, TEMPLATE).needs_review
    newer = pack("zip", {"stats.py": b"new"}) if second == "work.zip" else b"new"
    work = only_submission(write(tmp_path, {f"{other}/{second}": newer}), TEMPLATE)
    assert work.needs_review and all(time in work.notes[-1] for time in times)


ZIPPED = pack("zip", {"stats.py": b"A"})


@pytest.mark.parametrize(
    ("files", "folders"),
    [
        ({"one/a/stats.py": "A", "one/a/main.py": "", "one/b.zip": ZIPPED}, ["a", "b"]),
        ({"one/a.zip": ZIPPED, "one/b.zip": ZIPPED}, ["a", "b"]),
        ({"one.zip": pack("zip", {"a/stats.py": b"A", "b/stats.py": b"A"})}, ["a", "b"]),
        ({"one/src/stats.py": "A", "one/student_template/stats.py": ""}, []),
        ({"one/lab/stats.py": "A", "one/lab.zip": ZIPPED}, []),
        ({"one/lab/stats.py": "A", "one/lab/main.py": "", "one/data.zip": "damaged"}, []),
    ],
)
def test_a_section_is_told_from_a_student(tmp_path, files, folders):
    write(tmp_path, {**files, "two/stats.py": ""})
    with contextlib.ExitStack() as stack:
        one, _ = read_download(tmp_path, Hints(TEMPLATE.wanted), (), stack).students
        one.read(TEMPLATE)
    assert one.folders_of_work == folders


def test_a_download_that_was_cut_between_two_students_is_refused(tmp_path):
    whole = pack("tar", {"a/stats.py": b"A", "b/stats.py": b"B"})
    with pytest.raises(UsageError, match="not completely"):
        read(write(tmp_path, {"class.tar": whole[:1024]}) / "class.tar")


def test_one_hostile_entry_in_the_zip_costs_nobody_else_anything(tmp_path):
    files = {"good/stats.py": b"A", "bad/../../x.py": b"", "../y.py": b"", "linker/main.py": b""}
    write(tmp_path, {"a.zip": pack("zip", files, {"linker/stats.py": "../good/stats.py"})})
    assert read(tmp_path / "a.zip")[1:] == (
        {("good", "", "A"), ("bad", "", "?"), ("linker", "", "?")},
        ["../y.py"],
    )


@pytest.mark.parametrize(
    ("files", "ids", "found", "unplaced"),
    [
        (["lab/a/stats.py", "lab/b/stats.py", "README.txt"], (), {"a", "b"}, ["README.txt"]),
        (["a/stats.py", "a/helper.py"], (), {"a"}, []),
        (["a/stats.py", ".b/stats.py", "grade-report/stats.py"], (), {"a"}, [".b", "grade-report"]),
        (["a/stats.py", "b/stats.py", "C_1_assignsubmission_file/stats.py"], (), {"a", "b", "C_1_assignsubmission_file"}, []),
        ([f"{name}_40{n}_99{n}_stats.py" for n, name in enumerate(["शर्माराम", "ใจดี", "nu\u0301n\u0303ez"])], (), {"400", "401", "402"}, []),
        (["61-88 - Sample A- Oct 1, 2026 914 PM - stats.py", "62-88 - N08 - Sample Berg-Rao- 1 October, 2026 914 PM - stats.py"], (), {"61", "62"}, []),
        (["a/stats.py", "b/stats.py", "61-88 - Sample A, yesterday - stats.py"], (), {"a", "b"}, ["61-88 - Sample A, yesterday - stats.py"]),
        (["team_101_4030_9912_stats.py", "h_42_99887_2026_stats.py"], {"4030", "42"}, {"4030", "42"}, []),
    ],
)  # fmt: skip
def test_nobody_is_merged_or_misread(tmp_path, files, ids, found, unplaced):
    _, students, rest = read(write(tmp_path, dict.fromkeys(files, "x")), ids)
    assert ({student[0] for student in students}, rest) == (found, unplaced)
