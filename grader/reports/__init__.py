"""Views of a Result. They show whatever they are given, so the caller redacts it first."""
