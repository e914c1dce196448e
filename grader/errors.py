"""The error that a person can fix."""


class UsageError(Exception):
    """A wrong call or a broken assignment. The message names the cause and the fix."""
