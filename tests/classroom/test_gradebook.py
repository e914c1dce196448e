"""Gradebooks come back as they were saved, with only the graded cells changed."""

import pytest

from grader.classroom.platforms.gradebook import Gradebook
from grader.classroom.platforms.naming import Upload
from grader.classroom.platforms.students import Student
from grader.classroom.platforms.tables import read_table
from grader.errors import UsageError

CANVAS = (
    "Student,ID,SIS User ID,Section,Quiz (1),Stats Lab (5512),Current Score\r\n,,,,,Manual Posting,\r\n"
    '    Points Possible,,,,5.00,10.00,(read only)\r\n"One, Zoë",31,32,A,3.00,{},50\r\n'
    '"One, Zoë",32,31,A,3.00,{},50\r\n"Three, Sample",33,,A,,4.00,\r\n"Four, Sample",34,,A,,EX,\r\n'
)
MOODLE = (
    '"ID";"Vollständiger Name";"Status";"Bewertung";"Bestwertung";"Zuletzt geändert"\n'
    '"Teilnehmer/in31";"Zoë One";"Abgegeben";"{}";"10,00";"-"\n"Teilnehmer/in32";"Zoë One";"Abgegeben";"{}";"10,00";"-"\n'
    '"Teilnehmer/in33";"Sample Three";"Abgegeben";"";"10,00";"-"\n"Teilnehmer/in34";"Sample Four";"Keine Abgabe";"";"10,00";"-"\n'
)
PEOPLE = {"31": "Zoë One", "32": "Zoë One", "33": "Sample Three"}  # 33 needs review
SCORES = {"31": 6.5, "32": 10}


def students(people):
    return [Student(id, name, [Upload(None, id, name)], []) for id, name in people.items()]


def book(tmp_path, data, people=PEOPLE, platform="", column=None):
    (tmp_path / "book.csv").write_bytes(data if type(data) is bytes else data.encode())
    return Gradebook(
        read_table(tmp_path / "book.csv"), "Stats Lab", column, students(people), platform
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    ("text", "platform", "score"), [(CANVAS, "Canvas", "6.5"), (MOODLE, "Moodle", "6,5")]
)
def test_an_export_is_filled_in_as_it_was_saved(tmp_path, text, platform, score, encoding):
    gradebook = book(tmp_path, text.format("", "").encode(encoding), platform=platform)
    assert gradebook.fill(SCORES) == text.format(score, "10").encode(encoding)
    (absent,) = gradebook.absent()
    assert "Four" in absent and gradebook.warnings(10) == []
    assert "is out of 10, but the rubric is out of 100" in gradebook.warnings(100)[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "Name,Quiz,Number\nZoe,32,0031\nOne,31,32.0\n",
            "Name,Quiz,Number,Stats Lab\nZoe,32,0031,6.5\nOne,31,32.0,10\n",
        ),
        ("sep=;\nCourse 1\n\nNr;Grade\n31;\n32;\n", "sep=;\nCourse 1\n\nNr;Grade\n31;6,5\n32;10\n"),
        ("id\tnote\n31\n32\t=A1\n", "id\tnote\tStats Lab\n31\t\t6.5\n32\t=A1\t10\n"),
        (
            "Course:,CS1\nid,31,Stats Lab\n31,,\n32,,EX\n",
            "Course:,CS1\nid,31,Stats Lab\n31,,6.5\n32,,EX\n",
        ),
        ("31\n32\n", "31,6.5\n32,10\n"),
        (
            "OrgDefinedId,End-of-Line Indicator\n#31,#\n",
            "OrgDefinedId,Stats Lab Points Grade,End-of-Line Indicator\n#31,6.5,#\n",
        ),
    ],
)
def test_rosters(tmp_path, before, after):
    assert book(tmp_path, before).fill(SCORES).decode() == after


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        ("", "utf-8"), ("\ufeff", "utf-8"), ("", "cp1252"), ("\ufeff", "utf-16-le"),
        ("\ufeff", "utf-16-be"), ("", "utf-16-le"), ("", "utf-16-be"),
    ],
)  # fmt: skip
def test_a_gradebook_is_written_back_in_its_own_encoding(tmp_path, mark, encoding):
    text = mark + "Name,ID,Fee,Grade\r\nZoë One,31,£5 – €6,{}\r\n"
    gradebook = book(tmp_path, text.format("").encode(encoding), {"31": "Zoë One"})
    assert gradebook.fill(SCORES) == text.format(6.5).encode(encoding)


@pytest.mark.parametrize("header", ["Stats Lab（5512）", " Stats\xa0Lab (5512) ", "STATS  LAB"])
def test_the_column_is_found_however_its_header_is_spaced(tmp_path, header):
    text = CANVAS.replace("Stats Lab (5512)", header)
    gradebook = book(tmp_path, text.format("", ""), platform="Canvas")
    assert gradebook.fill(SCORES).decode() == text.format(6.5, 10)
    assert gradebook.describe_matching().endswith(f'filled in "{header.strip()}".')


def test_a_name_that_two_share_gets_no_score(tmp_path):
    gradebook = book(tmp_path, 'Name,Grade\n"One, Zoë",\nsample three,\n')
    assert (
        gradebook.fill({**SCORES, "33": 2}).decode() == 'Name,Grade\n"One, Zoë",\nsample three,2\n'
    )
    by_name, *namesakes = gradebook.warnings(10)
    assert "matched by name" in by_name
    assert gradebook.absent() == ["One, Zoë, unless this is Zoë One (31) or Zoë One (32)"]
    assert ['name in "One, Zoë" differs, or is also' in each for each in namesakes] == [True, True]


@pytest.mark.parametrize("row", ["Ann Sample,999", "Nan Other,1"])
def test_a_row_with_only_the_name_or_only_the_id_is_left_and_pointed_out(tmp_path, row):
    people = {"1": "Ann Sample", "2": "Bob Example"}
    text = f"Name,SID,Grade\n{row},\nBob Example,2,{{}}\nCy Nobody,3,\n"
    gradebook = book(tmp_path, text.format(""), people)
    assert gradebook.fill({"1": 5, "2": 7}).decode() == text.format(7)
    doubtful, absent = gradebook.absent()
    assert doubtful.endswith("unless this is Ann Sample (1)") and "unless" not in absent
    assert gradebook.warnings(10)[-1].startswith("Ann Sample (1) was not filled in")


@pytest.mark.parametrize(
    ("header", "rows", "people"),
    [
        ("Name,Note", ["Ann Sample,", "Zoë One,"], {"Ann Sample": "Ann Sample", "Zoe One": "Zoe One"}),
        ("Name,Email", ["A One,a.one@x", "B Two,b.two2@x"], {"a.one": "a.one", "b.two": "b.two"}),
        ("Name,SID", ["Ann Sample,1", "Zoë One,2"], {"1": "Ann Sample", "z@x": "Zoë One"}),
    ],
)  # fmt: skip
def test_a_name_counts_where_no_number_contradicts_it(tmp_path, header, rows, people):
    filled = book(tmp_path, "\n".join([header, *rows]), people).fill(dict.fromkeys(people, 7))
    assert filled.decode().splitlines()[1:] == [f"{row},7" for row in rows]


def test_the_worksheet_of_another_assignment_is_not_filled_in_silence(tmp_path):
    text = "Identifier,Full name,Grade,Maximum grade\nParticipant 9,Ann Sample,,10.00\n"
    (warning,) = book(tmp_path, text, {"1": "Ann Sample"}, "Moodle").warnings(10)
    assert "matched by name, not by id" in warning


def test_a_canvas_group_is_pointed_out(tmp_path):
    people = {"31": "teamotter", "33": "李明"}
    text = CANVAS.format("", "").replace("Three, Sample", "李, 明")
    (warning,) = book(tmp_path, text, people, "Canvas").warnings(10)
    assert warning.startswith("teamotter (31) may be a group")


def test_a_moodle_worksheet_gives_the_time_and_the_late_mark(tmp_path):
    text = (
        "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission)\n"
        "Participant 1,Ann Sample,Submitted - 2 hours late,,10.00,2 October 2026\n"
        "Participant 2,Bob Example,Submitted,,10.00,1 October 2026\n"
    )
    people = students({"1": "Ann Sample", "2": "Bob Example"})
    (tmp_path / "book.csv").write_text(text)
    Gradebook(read_table(tmp_path / "book.csv"), "Lab", None, people, "Moodle").copy_to_students()
    assert [(each.submitted, each.late) for each in people] == [
        ("2 October 2026", "yes"),
        ("1 October 2026", ""),
    ]


@pytest.mark.parametrize(
    ("data", "column", "words"),
    [
        (b"PK\x03\x04", None, "Save it as CSV"),
        ("", None, "is empty"),
        ("id,name\n7,Nobody\n", None, "No row of"),
        ("id,name\n31,Nobody\n", None, '"31, Nobody" comes close to .* id or name differs'),
        (CANVAS, "Lab 2", 'no column called "Lab 2"'),
        (CANVAS.replace("Quiz", "Stats Lab"), None, "several columns"),
    ],
)
def test_a_gradebook_that_cannot_be_used_says_why(tmp_path, data, column, words):
    with pytest.raises(UsageError, match=words):
        book(tmp_path, data, column=column)


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("No,Name", "1,Sample Ann", "2,Example Bob"),
        ("Identifier,Full name", "Participant 1,Sample Ann", "Participant 2,Example Bob"),
        ("OrgDefinedId,Last Name,First Name", "1,Sample,Ann", "2,Example,Bob"),
    ],
)
def test_an_id_that_the_name_contradicts_is_not_believed(tmp_path, header, first, second):
    people = {"2": "Ann Sample", "1": "Bob Example"}
    gradebook = book(tmp_path, f"{header}\n{first}\n{second}\n", people, "Moodle")
    assert gradebook.fill({"2": 10, "1": 0}).decode().splitlines()[1:] == [
        f"{first},10",
        f"{second},0",
    ]


def test_columns_that_disagree_are_refused(tmp_path):
    with pytest.raises(UsageError, match="in different rows"):
        book(tmp_path, "Login,Partner login\na,b\nb,a\n", {"a": "a", "b": "b"})


def test_a_different_score_is_not_replaced_in_silence(tmp_path):
    gradebook = book(tmp_path, CANVAS.format("4.00", "10.00"), platform="Canvas")
    gradebook.fill(SCORES)
    assert gradebook.overwritten == ["Zoë One (31): 4.00 -> 6.5"]


def test_rows_that_are_no_students_are_not_listed_as_absent(tmp_path):
    text = "ID,Name,Grade\n,Points\xa0Possible,10\n31,Zoë One,\n34,Sample Four,\nTotal,,0\n"
    assert book(tmp_path, text).absent() == ["34, Sample Four"]
