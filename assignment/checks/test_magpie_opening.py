"""Magpie's Fate up to the first turn. A crash after that is left to the other checks."""

import re
from pathlib import Path

import pytest
from magpie_rules import PROMPT

from grader import assert_transcript, read_transcript, run_program

SAMPLE = read_transcript(Path(__file__).parent / "transcripts" / "magpie-sample.txt").splitlines()
WELCOME, TABLE = SAMPLE[:2], SAMPLE[2:54]


def start(*typed):
    return run_program("magpie.py", typed, seed=1, may_crash=True)


def first_line(game, pattern, default):
    """Where a part begins, so that one part's extra or missing line does not fail the next."""
    found = (at for at, line in enumerate(game.lines) if re.search(pattern, line, re.IGNORECASE))
    return next(found, default)


def table_start(game):
    return first_line(game, r"\bof\b.*(\d|clubs)", len(WELCOME))


def question_start(game):
    asked = game.input_lines[0] if game.input_lines else len(game.lines)
    return min(asked, first_line(game, "how many|players", asked))


def test_opening_welcome():
    """Prints the two lines of welcome"""
    game = start(1)
    assert_transcript(game, "\n".join(WELCOME), part=slice(table_start(game)))


def test_opening_table():
    """Prints the value of all 52 cards, in order"""
    game = start(1)
    assert_transcript(game, "\n".join(TABLE), part=slice(table_start(game), question_start(game)))


def test_players_question():
    """Asks for the number of players in the handout's words"""
    game = start(2)
    asked = game.input_lines[0] if game.input_lines else len(game.lines)
    assert_transcript(game, f"{PROMPT}2", part=slice(question_start(game), asked + 1))


@pytest.mark.parametrize("typed", [(0, 1), (5, -3, 99, 4)], ids=["0", "5, -3, 99"])
def test_players_out_of_range(typed):
    """Asks again, and prints nothing else, after a number out of range"""
    game = start(*typed)
    if not game.input_lines:
        assert_transcript(game, f"{PROMPT}{typed[0]}", part=slice(question_start(game), None))
    # The question's wording has its own check, so here the program's first one is the model.
    first = question_start(game)
    question = "\n".join([*game.lines[first : game.input_lines[0]], game.prompts[0]])
    end = game.input_lines[-1] + (1 if len(game.typed) == len(typed) else 3)
    expected = "\n".join(f"{question}{number}" for number in typed)
    assert_transcript(game, expected, part=slice(first, end))
    following = [line.strip() for line in game.lines[end : end + 1]]
    if following in ([], [question.partition("\n")[0].strip()]):
        again = " It asked again: does it keep the new answer, as a number, and allow 1 to 4?"
        pytest.fail(f"Your game did not start after {typed[-1]} was typed.{again * len(following)}")
