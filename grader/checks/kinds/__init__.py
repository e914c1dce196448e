"""The kinds of check. Each finds what a criterion lists, and runs it. Start at `protocol`."""
