"""Whose doing each outcome is, and what it is worth."""
