"""Run a check inside the sandbox, beside the student's code, as plain pytest would.

In the grader, `needs` says which checks need this, and `runner` starts a `batch` of them.
In the sandbox, `child` runs pytest on the student's `local_code`, and `tampering` keeps watch.
"""
