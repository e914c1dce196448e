"""From the checks' result to the grade. The checks are out of 7, and Style is out of 3."""

from datetime import timedelta
from fractions import Fraction

import pytest
from support import write

from grader.classroom.grades.adjustments import Change, read_adjustments
from grader.classroom.grades.final import Decisions, Terms, kept_baselines, new_baselines, settle
from grader.classroom.grades.store import Checked, Record
from grader.classroom.platforms.students import Student
from grader.errors import UsageError
from grader.marking.marks import Standing
from grader.model.result import CriterionResult, Result
from grader.rubric import read_rubric
from grader.rubric.model import Amount
from grader.scoring.late import Lateness

RUBRIC = """\
files: [a.py]
due: 2026-10-02 23:59 UTC
late: {deduct: 10% per day, free_days: 1}
criteria: [{name: Works, points: 7, checks: [a.py]}, {name: Style, points: 3, by_hand: true}]
"""
HEADER = "id,score,change,comment,criterion,due,submitted\n"


def checked(score, doubt="", in_doubt=()):
    criteria = [CriterionResult("Works", score, 7, []), CriterionResult("Style", 0, 3, [], graded_later=True)]  # fmt: skip
    status, notes = ("review", [doubt]) if doubt else ("graded", [])
    result = Result(status=status, score=score, max_score=7, notes=notes, criteria=criteria)
    return Checked("", result, notes_by_criterion=dict.fromkeys(in_doubt, notes))


def terms(style=None, days=0, free=0):
    standing = Standing(None) if style is None else Standing(Fraction(style))
    return Terms(f"day {days}", {"Style": standing}, Lateness(timedelta(days), "Late.", free))


@pytest.fixture
def read(tmp_path):
    rubric = read_rubric(write(tmp_path, {"rubric.yaml": RUBRIC}) / "rubric.yaml")
    students = [Student("a", "a", [], [], group="Otters", partners=("b",)), Student("b", "b", [], [], group="Otters")]  # fmt: skip

    def read(rows, header=HEADER):
        write(tmp_path, {"adjustments.csv": header + rows})
        return read_adjustments(tmp_path, rubric, students)

    read.policy = rubric.late
    return read


@pytest.fixture
def final(read):
    def final(attempts, rows="", baselines=()):
        changes = read(rows).changes.get("a", [])
        decisions = Decisions([each for _, each in attempts], changes, read.policy)
        return settle([each for each, _ in attempts], decisions, dict(baselines))

    return final


@pytest.mark.parametrize(
    ("style", "rows", "expected"),
    [
        (None, "", ("review", 4, 5)),
        (2, "", ("graded", 6, 7)),
        (2, "a,,-10%,Why", ("graded", 5, 6)),
        (2, "Otters,,1,Why", ("graded", 7, 8)),
        (2, "b,,1,Why", ("graded", 6, 7)),
        (None, "a,80 %,,Why", ("graded", 8, 8)),
        (None, "a,50%,,Why,style", ("graded", 5.5, 6.5)),
        (None, "a,,1,Why,Style", ("review", 4, 5)),
        (2, "a,100%,,Why,Works\na,,-9,Why,Style", ("graded", 6, 7)),
    ],
)
def test_marks_adjustments_and_a_day_late(final, style, rows, expected):
    found = final([(checked(5), terms(style, days=1))], rows)
    assert (found.result.status, found.result.score, found.before_late) == expected
    assert found.result.max_score == 10


def test_setting_a_criterion_ends_only_its_own_review(final):
    rows = "a,6,,Read by hand,Works"
    settled = final([(checked(0, "Works: not judged.", ["Works"]), terms(3))], rows).result
    assert (settled.status, settled.score, settled.notes) == ("graded", 9, [])
    assert final([(checked(0, "Two versions."), terms(3))], rows).result.status == "review"


@pytest.mark.parametrize(
    ("row", "then", "now", "status"),
    [
        ("a,5,,Why", 3, 7, "review"),
        ("a,5,,Why,Works", 3, 7, "review"),
        ("a,5,,Why", 3, 4, "graded"),
        ("a,0,,Copied", 7, 7, "graded"),
        ("a,5,,Why", 7, 6, "graded"),
        ("a,,1,Why,Works", 5, 7, "review"),
        ("a,,1,Why", 5, 7, "review"),
        ("a,,-1,Why,Works", 7, 5, "review"),
        ("a,,-10%,Why", 5, 7, "graded"),
        ("a,,1,Why,Works", 5, 5, "graded"),
    ],
)
def test_a_score_that_a_regrade_overtakes_is_for_review(final, read, row, then, now, status):
    baselines = new_baselines(read(row).changes["a"], checked(then).result)
    assert final([(checked(now), terms(0))], row, baselines).result.status == status
    confirmed = row.replace("Why", "Still so")
    assert final([(checked(now), terms(0))], confirmed, baselines).result.status == "graded"


def test_a_released_record_gives_the_baseline_of_its_rows():
    published = "[Change(score=Fraction(5, 1), change=None, comment='Why')]"
    old = Record("", checked(3).result, published=published, score=5, status="graded")
    changes = [Change(Amount(Fraction(5)), None, comment) for comment in ("Why", "New")]
    assert kept_baselines(changes, old) == {repr(changes[0]): 3}


@pytest.mark.parametrize(
    ("newest", "older", "expected"),
    [
        ((7, terms(3, 1)), (4, terms(3)), (0, "graded", 9, [0])),
        ((7, terms(3, 3)), (6, terms(3)), (1, "graded", 9, [1])),
        ((7, terms(3, 1, free=1)), (7, terms(3)), (1, "graded", 10, [1])),
        ((7, terms(None, 1)), (7, terms(None)), (1, "review", 7, [0, 1])),
        ((7, terms(None, 1)), (7, terms(0)), (0, "review", 6, [0])),
        ((7, terms(3, 1)), (7, terms(0)), (0, "graded", 9, [0])),
        ((7, terms(None, 1)), (1, terms(None)), (0, "review", 6, [0])),
    ],
)
def test_the_best_attempt_after_the_penalty_counts(final, newest, older, expected):
    found = final([(checked(score), its_terms) for score, its_terms in (newest, older)])
    assert (found.chosen, found.result.status, found.result.score, found.to_mark) == expected


@pytest.mark.parametrize(("score", "status"), [(7, "graded"), (5, "review")])
def test_an_attempt_that_could_not_be_judged_may_be_the_best(final, score, status):
    attempts = [(checked(score), terms(3)), (checked(0, "Damaged."), terms(0))]
    assert final(attempts).result.status == status


def test_times_reach_partners_and_an_absent_student_can_be_scored(read):
    found = read("a,,,,,2026-10-05\nnobody,,,,,2026-10-05\nill,7,,Oral exam\nill,,1,Bonus")
    assert {id: f"{time:%d %H:%M}" for id, time in found.due.items()} == dict.fromkeys("ab", "05 23:59")  # fmt: skip
    assert [each.id for each in found.absent] == ["ill"] and len(found.changes["ill"]) == 2
    assert '"nobody", who has no submission' in found.unused[0]
    assert [it.hour for it in read("a,2026-10-03 01:00", "ID,Submitted\n").submitted["b"]] == [1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEADER + "a,1,,Why,Stile", "Use Works or Style"),
        (HEADER + "a,1,,Late, but fine", "put quotes around"),
        (HEADER + "a,,,,,Friday", "Write it like 2026-10-04 23:59"),
        (HEADER + "a,,,,,,2026-10-04", "Write it like"),
        (HEADER + "c,,1,Why", "handed in nothing"),
        ("id,score,comment,criteria\na,1,Why,Style", 'Call it "criterion"'),
    ],
)
def test_a_bad_row_says_how_to_mend_it(read, text, words):
    with pytest.raises(UsageError, match=words):
        read(text, header="")


def test_the_order_of_partners_times_does_not_matter(read):
    rows = ["a,,,,,2026-10-06,2026-10-04 10:00\n", "a,,,,,2026-10-03,2026-10-05 10:00\n"]
    one, other = read("".join(rows)), read("".join(reversed(rows)))
    assert one == other and one.due["b"].day == 6 and len(one.submitted["b"]) == 2


def test_a_baseline_keeps_the_key_that_the_release_stored():
    change = Change(None, Amount(Fraction(5, 2), True), "Zoë's", "Works")
    amount = "Amount(number=Fraction(5, 2), is_percentage=True)"
    assert (
        change.key == f"""Change(score=None, change={amount}, comment="Zoë's", criterion='Works')"""
    )
