"""Seeded property tests of intake, and the limits that need large archives."""

import gzip
import io
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest
from corpus import pack
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

from grader.intake import Template, read_submission
from grader.sandbox.workdir import Workdir

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
TEMPLATE = Template(("war_game.py",), {"war_game.py": b"pass\n"}, {"cards.py": b"RANKS = 13\n"})
TWO_FILES = TEMPLATE._replace(wanted=("war_game.py", "magpie.py"))
SOURCE = "# Zoë’s work\ndef f():\n    return 'é'\n"
CLUTTER = [
    "__MACOSX/._war_game.py",
    ".git/war_game.py",
    "venv/lib/war_game.py",
    "conftest.py",
    "._war_game.py",
]
NAMES = [
    "war_game.py", "War_Game.PY", "war_game (1).py", "war_game(2).py", "war_game-2.py", "war game.py",
    "war_game.py.txt", "war_game.py.py", "war_game copy.py", "war_game - Copy (2).py", "war_game.py (1).txt",
    "war_game-0b9f6c1e-52aa-4c07-9d31-7e5a8c4f2b10.py",
]  # fmt: skip
packings = st.sampled_from(["zip", "tar", "tar.gz", "tar.bz2", "tar.xz"])


def read(files, template=TEMPLATE, name=""):
    with tempfile.TemporaryDirectory() as folder:
        return read_submission(write(Path(folder), files) / name, template)


@pytest.mark.slow
@seeded
@given(
    st.sampled_from(NAMES),
    st.lists(st.sampled_from(["hw1", "My Work", "Übung 2", "env"]), max_size=3),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sets(st.sampled_from(CLUTTER)),
    st.lists(packings, max_size=3),
)
def test_no_wrapping_changes_the_work(name, folders, encoding, newline, clutter, archives):
    saved = SOURCE.replace("\n", newline).encode(encoding)
    inner = {name: saved, "helper.py": saved, **dict.fromkeys(clutter, b"junk")}
    files = {"/".join([*folders, path]): data for path, data in inner.items()}
    for kind in archives:
        files = {f"work.{kind}": pack(kind, files)}
    submission = read(files)
    assert submission.files == {"war_game.py": SOURCE.encode(), "helper.py": SOURCE.encode()}
    assert not submission.needs_review
    was_assumed = bool(name != "war_game.py" or folders or archives)
    assert any("was graded as war_game.py" in note for note in submission.notes) == was_assumed


@pytest.mark.slow
@seeded
@given(packings, st.data())
def test_a_damaged_archive_is_read_or_refused(kind, data):
    packed = bytearray(pack(kind, {"a/war_game.py": SOURCE.encode()}, {"a/link": "war_game.py"}))
    start = data.draw(st.integers(0, min(len(packed), 1700) - 1))
    packed[start : start + data.draw(st.sampled_from([1, 2, 4, 10_000]))] = data.draw(
        st.binary(max_size=4)
    )
    submission = read({"work.bin": bytes(packed)}, name="work.bin")
    assert "war_game.py" in submission.files or (submission.needs_review and submission.notes)


parts = st.sampled_from(
    ["..", ".", "", "a", "A", "cards", "cards.py", "C:", "con", "x" * 300, "é\n", "b\\.."]
)


@pytest.mark.slow
@seeded
@given(
    st.lists(st.lists(parts, min_size=1, max_size=4).map("/".join), max_size=5, unique=True),
    packings,
)
def test_whatever_is_kept_can_be_written_inside_the_working_directory(paths, kind):
    files = {"war_game.py": b"x = 1", **{path: b"x" for path in paths if path}}
    submission = read({"work": pack(kind, files)}, name="work")
    with tempfile.TemporaryDirectory() as folder:
        workdir = Workdir(Path(folder, "work"))
        workdir.reset({**submission.files, **TEMPLATE.provided})
        written = [path for path in Path(folder).rglob("*") if path.is_file()]
        assert len(written) == len(submission.files) + 1
        assert all(path.is_relative_to(workdir.path) for path in written)
        assert not (workdir.path / "cards").is_dir()


def test_a_declared_encoding_is_honoured_and_then_made_true():
    source = "# -*- coding: koi8-r -*-\nword = 'мир'\n"
    kept = read({"war_game.py": source.encode("koi8-r")}).files["war_game.py"]
    assert kept == source.replace("koi8-r", "utf-8").encode()


def test_a_single_file_of_any_name_is_the_one_file_wanted():
    submission = read({"homework.py": "x = 1"}, name="homework.py")
    assert submission.notes == ["homework.py was graded as war_game.py."]


def test_a_stray_file_beside_a_missing_one_is_for_review_but_a_helper_is_not():
    assert read({"war_game.py": "x = 1", "magpies_fate.py": ""}, TWO_FILES).needs_review
    assert not read({"war_game.py": "import tools", "tools.py": ""}, TWO_FILES).needs_review


def test_an_untouched_copy_of_the_template_is_no_rival():
    submission = read({"war_game.py": "pass\n", "war_game (1).py": "x = 1"})
    assert submission.files == {"war_game.py": b"x = 1"} and not submission.needs_review


@pytest.mark.parametrize(
    ("source", "is_untouched"),
    [
        ("# By Zoë\n\npass  # I will do this later.\n", True),
        ("pass\r\n\r\n", True),
        ("pass\nx = '# no comment'\n", False),
        ("# A syntax error is an attempt.\npass(\n", False),
    ],
)
def test_an_edit_of_only_comments_or_layout_counts_as_untouched(source, is_untouched):
    submission = read({"war_game.py": source})
    assert TEMPLATE.is_untouched("war_game.py", submission.files) == is_untouched
    assert TEMPLATE.has_work_in("war_game.py", submission) != is_untouched
    # Work under another name needs a review only if the file of the right name holds none.
    assert read({"war_game.py": source, "final.py": "x = 1"}).needs_review == is_untouched


def test_a_copy_with_only_a_new_comment_is_set_aside_for_the_real_work():
    submission = read({"war_game.py": "# By Zoë\npass\n", "war_game (1).py": "x = 1"})
    assert submission.files == {"war_game.py": b"x = 1"} and not submission.needs_review


def test_an_environment_made_around_the_work_hides_only_itself():
    files = {"pyvenv.cfg": "", "war_game.py": "x = 1", "Lib/war_game.py": "", "bin/activate": ""}
    assert read(files).files["war_game.py"] == b"x = 1"


def empty_files(count, folder):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("war_game.py", "x = 1")
        for number in range(count):
            archive.writestr(f"{folder}/{number}.py", "")
    return buffer.getvalue()


def tar_claiming(size, kind=tarfile.REGTYPE):
    info = tarfile.TarInfo("data.bin")
    info.size, info.type = size, kind
    return gzip.compress(info.tobuf(tarfile.GNU_FORMAT) + bytes(40 * 1024**2), 1)


def encrypted():
    packed = bytearray(pack("zip", {"war_game.py": b"x"}))
    packed[packed.index(b"PK\x01\x02") + 8] |= 1
    return bytes(packed)


@pytest.mark.slow
def test_a_large_zipped_environment_is_within_the_limits():
    submission = read({"a.zip": empty_files(40_000, "venv/lib/site-packages")}, name="a.zip")
    assert submission.files == {"war_game.py": b"x = 1"} and not submission.notes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make_archive", "reason"),
    [
        (lambda: empty_files(100_000, "many"), "more than 100,000 files"),
        (lambda: tar_claiming(3 * 1024**3), "unpacks to more than 2 GB"),
        (lambda: tar_claiming(1024**3, tarfile.GNUTYPE_LONGNAME), "more than 100,000 files"),
        (lambda: tar_claiming(0, tarfile.CHRTYPE), "not an ordinary file"),
        (
            lambda: pack("zip", {"war_game.py": bytes(2 * 1024**2)}),
            "war_game.py is larger than 1 MB",
        ),
        (lambda: pack("zip", {"war_game.py": b"x"})[:-30], "damaged"),
        (encrypted, "password"),
    ],
)
def test_refusals_name_their_cause(make_archive, reason):
    submission = read({"upload": make_archive()}, name="upload")
    assert submission.needs_review and reason in submission.notes[0]


def test_a_video_is_left_out_and_the_work_is_graded():
    submission = read({"war_game.py": "x = 1", "demo.mp4": bytes(33 * 1024**2)})
    assert list(submission.files) == ["war_game.py"] and "demo.mp4" in submission.notes[0]


def test_work_under_another_name_beside_the_untouched_template_is_for_review():
    submission = read({"war_game.py": "pass\n", "war_game_final.py": "x = 1"})
    assert submission.needs_review and "war_game_final.py" in submission.notes[0]


def test_an_archive_beside_the_work_is_kept_as_data():
    assert read({"war_game.py": "x = 1", "data.zip": b"PK"}).files["data.zip"] == b"PK"


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["zip", "tar.gz", "tar.bz2", "tar.xz"])
def test_no_flipped_bit_alters_the_work_in_silence(kind):
    source = b"".join(b"def f%d(x): return x * %d\n" % (n, n) for n in range(30))
    whole = pack(kind, {"war_game.py": source})
    for at in range(len(whole)):
        flipped = whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]
        submission = read({f"work.{kind}": flipped})
        assert submission.needs_review or submission.files == {"war_game.py": source}


def test_no_cut_or_bad_header_in_a_tar_loses_a_file_in_silence():
    files = {"war_game.py": b"a", "magpie.py": b"b"}
    whole = pack("tar", files)
    blanked = whole[:1024] + bytes(512) + whole[1536:]
    for damaged in (whole[:1024], whole[:1100], whole.replace(b"magpie", b"magpif"), blanked):
        assert "damaged" in read({"work.tar": damaged}, TWO_FILES).notes[0]


@pytest.mark.parametrize("kind", ["tar", "tar.gz", "tar.bz2", "tar.xz"])
def test_a_tar_padded_to_a_whole_record_is_read(kind):
    padded = pack(kind, {"war_game.py": b"a"}).ljust(20480, b"\0")
    assert read({f"work.{kind}": padded}).files == {"war_game.py": b"a"}


@pytest.mark.parametrize(
    ("name", "content", "needs_review"),
    [
        ("lab.zip", pack("zip", {"war_game.py": b"done"}), True),
        ("lab.zip", pack("zip", {"war_final.py": b"done"}), True),
        ("lab.zip", pack("zip", {"war_game.ipynb": b"{}"}), True),
        (
            "lab.zip",
            pack("zip", {"war_game.py": b"pass\n", "a.zip": pack("zip", {"war_game.py": b"done"})}),
            True,
        ),
        ("lab.zip", b"damaged", True),
        ("lab.rar", b"Rar!\x1a", True),
        ("lab.tar.zst", b"\x28\xb5", True),
        ("handout.zip", pack("zip", {"war_game.py": b"pass\r\n"}), False),
        ("data.zip", pack("zip", {"a.csv": b"1"}), False),
    ],
    ids=["work", "renamed", "notebook", "nested", "damaged", "rar", "zst", "stub", "data"],
)
def test_work_in_an_archive_beside_the_untouched_template(name, content, needs_review):
    submission = read({"war_game.py": "pass\n", name: content})
    assert submission.needs_review == needs_review == (name in " ".join(submission.notes))


def test_a_wanted_archive_stays_whole_while_others_are_opened():
    data = pack("zip", {"a.csv": b"1"})
    files = {"data.zip": data, "work.zip": pack("zip", {"war_game.py": b"a"})}
    submission = read(files, TEMPLATE._replace(wanted=("war_game.py", "data.zip")))
    assert submission.files == {"war_game.py": b"a", "data.zip": data}


def test_another_version_beside_the_work_is_named():
    others = dict.fromkeys(
        ("war_game_latest.py", "war_game_test.py", "war_gamer.py", "war_game_parts.py"), "x = 1"
    )
    submission = read({"war_game.py": "import war_game_parts", **others})
    assert submission.notes == ["war_game.py was graded, and not war_game_latest.py."]
    assert not submission.needs_review
