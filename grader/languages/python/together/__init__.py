"""Run a check inside the sandbox, beside the student's code, as plain pytest would.

`checks.source.needs` says which checks need this. In the grader, `runner` starts a `batch` of them.
In the sandbox, `child` runs pytest on the student's `local_code`, and `tampering` keeps watch.
"""
