"""Test files for JUnit, GoogleTest, Catch2 and Unity. Start at `suite`.

Tests are listed by reading their file, since a handout has no reference to build them with.
"""
