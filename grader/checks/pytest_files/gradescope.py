"""Run suites that were written for gradescope-utils, whose decorators leave attributes behind."""

import ast
import re
from importlib import import_module
from pathlib import Path
from typing import Any

from grader.checks.student.recording import Recording
from grader.model.evidence import AbortReason, Failure

_FOLDERS = r"^/autograder/(submission|source)(?=/|$)"


def adapt(tree: ast.Module, workdir: Path) -> None:
    """Point a file's uses of Gradescope's folders at the working directory."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) is str:
            node.value = re.sub(_FOLDERS, lambda _: str(workdir), node.value)
        elif isinstance(node, ast.ImportFrom) and "gradescope_utils" in (node.module or ""):
            files = import_module("gradescope_utils.autograder_utils.files")
            vars(files)["SUBMISSION_BASE"] = str(workdir)
            files.check_submitted_files.__defaults__ = (str(workdir),)


def weight_of(function: Any) -> Any:
    return getattr(function, "__weight__", None)


def number_of(function: Any) -> str:
    return str(getattr(function, "__number__", ""))


def is_hidden(function: Any) -> bool:
    """What Gradescope would show only after a deadline is hidden too, as is a hidden error."""
    is_visible = getattr(function, "__visibility__", "visible") == "visible"
    return not is_visible or hasattr(function, "__hide_errors__")


def visibility_of(function: Any) -> str:
    """It is empty unless Gradescope keeps the whole test from students, for a time or for good."""
    visibility = str(getattr(function, "__visibility__", "visible"))
    if visibility == "visible":
        return ""
    is_shown_later = visibility in ("after_due_date", "after_published")
    return visibility if is_shown_later and not hasattr(function, "__hide_errors__") else "hidden"


def forget_score(function: Any) -> None:
    """Classes that inherit a test share its function, and so the score of its last run."""
    getattr(function, "__dict__", {}).pop("__score__", None)


def record_score(function: Any, recording: Recording) -> None:
    """As on Gradescope, a score that `@partial_credit` set stands even if the test then failed."""
    if "check_submitted_files" in getattr(getattr(function, "__code__", None), "co_names", ()):
        recording.ran_student_code = True  # Its failure is about the submission all the same.
    score, weight = getattr(function, "__score__", None), weight_of(function)
    if score is None or not weight:
        return
    if not 0 <= score / weight <= 1 + 1e-9:
        recording.abort = AbortReason("fault", f"it awarded {score:g} of its {weight:g} points")
        return
    recording.credit = float(score / weight)
    if recording.credit < 1 - 1e-9 and recording.passed:
        recording.is_measured = True
        recording.failure = Failure("PartialCredit", "Only some of what this check tries is right.")
