"""Run an assignment's checks against a submission, and record what happened.

The checks are plain pytest and run in this process. The names that they import from the
student's modules are stand-ins, whose calls go to the sandbox.
"""
