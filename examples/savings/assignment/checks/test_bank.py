from pathlib import Path

from grader import assert_transcript, read_transcript, run_program

SESSION = """\
(d)eposit, (w)ithdraw or (q)uit? d
Amount? 20
Balance: 20.00
(d)eposit, (w)ithdraw or (q)uit? w
Amount? 50
Not enough money.
(d)eposit, (w)ithdraw or (q)uit? w
Amount? 7.5
Balance: 12.50
(d)eposit, (w)ithdraw or (q)uit? q
"""


def test_session():
    """Plays the session from the handout"""
    assert_transcript(run_program("bank.py", ["d", 20, "w", 50, "w", 7.5, "q"]), SESSION)


def test_other_choice():
    """Asks again after another choice"""
    menu = "(d)eposit, (w)ithdraw or (q)uit? "
    assert_transcript(run_program("bank.py", ["x", "q"]), f"{menu}x\n{menu}q")


def test_statement():
    """Writes the statement"""
    run_program("bank.py", ["d", 3, "w", 1.25, "q"])
    assert Path("statement.txt").exists(), "Your program did not write statement.txt."
    assert_transcript(read_transcript("statement.txt"), "3.00\n-1.25")
