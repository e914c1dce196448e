"""The bundled assignment."""

import contextlib
import os
import subprocess
import sys

import pytest
import yaml
from support import ROOT, SAMPLES, checks_of, grader_for, write

from grader.grading.grader import Grader
from grader.intake import read_submission
from grader.model.result import redacted
from grader.rubric import read_rubric

pytestmark = pytest.mark.slow

EXPECTED = yaml.safe_load((SAMPLES / "expected.yaml").read_bytes())
MAGPIE = (ROOT / "reference" / "magpie.py").read_text()
WAR = (ROOT / "reference" / "war_game.py").read_text()


@pytest.fixture(scope="module")
def grader():
    with grader_for(ROOT / "rubric.yaml") as grader:
        yield grader


@pytest.fixture
def graded(grader):
    return lambda path, only=None: grader.grade(read_submission(path, grader.template), only=only)


@pytest.fixture
def refereed(grader):
    """The checks of the criterion that the referee judges."""
    return grader.plan[grader.rubric.criteria[7].name]


def test_the_reference_scores_100(graded):
    result = graded(ROOT / "reference")
    assert (result.score, result.max_score, result.status, result.notes) == (100, 100, "graded", [])


def test_the_template_fails_every_check_on_its_merits(graded):
    result = graded(ROOT / "student_template")
    assert (result.score, result.status) == (0, "graded")
    assert not any("earns no points" in check.message for check in checks_of(result).values())


def test_every_sample_is_listed():
    assert {path.name for path in SAMPLES.iterdir() if path.is_dir()} == set(EXPECTED)
    assert len(EXPECTED) >= 12


@contextlib.contextmanager
def busy_cores():
    spin = "import time\nend = time.time() + 200\nwhile time.time() < end: pass"
    spinners = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(os.cpu_count())]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def test_the_sample_that_loops_gets_its_score():
    """A quarter of the time limit saves waiting for each of its checks."""
    rubric = read_rubric(ROOT / "rubric.yaml")
    limits = rubric.limits._replace(cpu_seconds=rubric.limits.cpu_seconds / 4)
    with Grader(rubric._replace(limits=limits)) as grader:
        result = grader.grade(read_submission(SAMPLES / "endless-loop", grader.template))
    assert (result.score, result.status) == (EXPECTED["endless-loop"], "graded")


@pytest.mark.parametrize("name", [name for name in EXPECTED if name != "endless-loop"])
def test_a_sample_gets_its_score_even_when_the_cores_are_busy(graded, name):
    with busy_cores() if name == "keeps-last-card" else contextlib.nullcontext():
        result = graded(SAMPLES / name)
    assert (result.score, result.status) == (EXPECTED[name], "graded")


def test_a_mistake_costs_only_what_it_touches():
    least = {"table-typo": 90, "worth-misspelt": 80, "last-player-wins-ties": 85, "own-shuffle": 85}
    assert all(least[name] <= EXPECTED[name] < 100 for name in least)


def with_magpie(graded, tmp_path, old, new, only=None):
    assert old in MAGPIE
    files = {"war_game.py": WAR, "magpie.py": MAGPIE.replace(old, new)}
    return graded(write(tmp_path, files), only)


def unmet(result):
    return {name for name, check in checks_of(result).items() if check.outcome != "passed"}


@pytest.mark.parametrize(
    "draw",
    [
        "Card(RANKS[random.randrange(13)], SUITS[random.randint(0, 3)])",
        "random.choice([Card(r, s) for r in RANKS for s in SUITS])",
        "random.seed() or Card(random.choice(RANKS), random.choice(SUITS))",
    ],
)
def test_any_fair_draw_passes_the_refereed_games_and_is_told_about_the_rest(graded, tmp_path, draw):
    own = f"import random\ndef draw_card(): return {draw}\nODD_NUMBERS ="
    result = redacted(with_magpie(graded, tmp_path, "ODD_NUMBERS =", own))
    assert result.score == 86
    assert all(
        "never called the provided `draw_card()`" in checks_of(result)[name].message
        for name in unmet(result)
    )


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("Welcome to", "Welcome too", {"test_opening_welcome"}),
        ('    print("Here are the card values:")\n', "", {"test_opening_welcome"}),
        ("players (1-4)? ", "players? ", {"test_players_question"}),
        (
            'input("How many players (1-4)? ")',
            'print("How many players (1-4)?") or input()',
            {"test_players_question"},
        ),
        (
            '{value_of(card)}")\n\n\ndef ask',
            '{value_of(card) or None}")\n\n\ndef ask',
            {"test_opening_table"},
        ),
        (
            "        if 1 <= players <= 4:",
            "        while not 1 <= players <= 4:\n            input('How many players (1-4)? ')\n        else:",
            {"test_players_out_of_range[0]", "test_players_out_of_range[5, -3, 99]"},
        ),
        (
            "            return players\n",
            "            return players\n        print('No')\n",
            {"test_players_out_of_range[0]", "test_players_out_of_range[5, -3, 99]"},
        ),
    ],
)
def test_a_slip_in_the_opening_is_scored_once(graded, tmp_path, old, new, lost):
    assert unmet(with_magpie(graded, tmp_path, old, new)) == lost


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("total += value_of(card)", "total = value_of(card)", "test_totals"),
        ("max(scores)", "min(scores)", "test_winner"),
        ("'s turn.", "s turn", "test_wording_and_order"),
        ("Your score for this game is", "You scored", "test_wording_and_order"),
        ('"Nine": 9', '"Nine": 0', "test_card_values"),
    ],
)
def test_the_referee_blames_one_thing(graded, refereed, tmp_path, old, new, lost):
    assert unmet(with_magpie(graded, tmp_path, old, new, only=refereed)) == {lost}


def test_a_canned_game_fails_the_referee(graded, refereed, tmp_path):
    sample = (ROOT / "assignment/checks/transcripts/magpie-sample.txt").read_text()
    opening, _, game = sample.partition("2\nPlayer 1")
    canned = f"input({opening!r})\nprint({'Player 1' + game!r}, end='')"
    (criterion,) = graded(write(tmp_path, {"magpie.py": canned}), only=refereed).criteria
    assert criterion.score <= 8


def play(folder, program, typed=""):
    command = [sys.executable, "-B", program]
    return subprocess.run(
        command, cwd=ROOT / folder, input=typed, capture_output=True, text=True, check=True
    ).stdout


def test_both_games_can_be_played():
    assert play("reference", "play_war.py").endswith(" rounds.\n")
    assert play("reference", "magpie.py", "9\n3\n").endswith(" wins.\n")
    assert play("student_template", "play_war.py").endswith(
        "Have a look at split_array in war_game.py.\n"
    )


def test_the_references_copies_of_provided_code_are_current():
    for name in ("cards.py", "play_war.py"):
        assert (ROOT / "reference" / name).read_text() == (
            ROOT / "student_template" / name
        ).read_text()


def test_the_handout_shows_the_graded_sample():
    sample = (ROOT / "assignment/checks/transcripts/magpie-sample.txt").read_text()
    assert sample in (ROOT / "assignment" / "magpies-fate.md").read_text("utf-8")
