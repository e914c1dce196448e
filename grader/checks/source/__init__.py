"""Read the checks' own Python without running it. Start at `material`.

`statements` splits the files, `reach` finds the statements that a check uses, `paths` finds the
files that those could open, and `cutting` writes a file with only some of its statements.
"""
