"""Turn a course of another grader into an assignment. Each importer fills a `Draft`.

Start at `convert`. Whatever an importer does not know, it lists in the draft.
"""
