"""Say why a person must look at a check, or at a criterion."""

from grader.model.doubt import Doubt, DoubtKind
from grader.scoring.score import CriterionScore, Score
from grader.text import count, listing

from .sources import Sources

_CONFIRM = "so the grader may be at fault. A person has to confirm that."
_LOOK = "A person must look."
_SENTENCES: dict[DoubtKind, str] = {
    "passes together": (
        f"This check failed, but passes when it runs in one process with your code, {_CONFIRM}"
    ),
    "passes in a row": (
        f"This check failed, but passes straight after the checks before it, {_CONFIRM}"
    ),
    "passes alone": (
        "This check failed after other checks, but passes on its own. Does your code keep "
        f"something from one call to the next? {_LOOK}"
    ),
    "passes at the end": (
        "This check fails at its question's place in the notebook, but passes at the end. "
        "The answer may only be in the wrong place, so a person must look."
    ),
    "passes with leftovers": "More checks pass with {}. An instructor must say if it counts.",
    "meets the sandbox": (
        f"This check needs a file, or a file's mode, that the sandbox lacks, {_CONFIRM}"
    ),
    "beyond the proxies": (
        "The grader cannot handle this value or this much data, so a person must look."
    ),
    "lacks a file": (
        "It needs a data file that it was not seen to open. Name that file in full, as in "
        'Path(__file__).parent / "small.csv".'
    ),
    "lacks a step": (
        "Some set-up that seems to be for hidden checks was left out, and there is no reference to "
        f"show that this check does without it. {_LOOK}"
    ),
    "cell left out": f"Cell {{}} was left out, so this saw an earlier answer. {_LOOK}",
    "end of question gone": (
        f"The cell that ends this question is gone, so a later answer counted. {_LOOK}"
    ),
    "end of question moved": (
        f"The cell that ends this question was deleted, moved or copied. {_LOOK}"
    ),
    "notebook out of time": f"The notebook ran out of time before cell {{}}. {_LOOK}",
    "command skipped": f"This may fail only because a command in cell {{}} was skipped. {_LOOK}",
    "error only here": f"Cell {{}} had no error when it was saved, but has one here. {_LOOK}",
    "undecided file": "Not run, because no {} could be used.",
    "skipped": "The check was skipped: {}.",
    "own object": (
        "The check expected a plain value, and got an object of your own that says it is right. "
        "A person has to confirm that."
    ),
    "reference fails": "The instructor's own solution does not pass this check either.",
    "broke early": "The check broke before it had used any of your code.",
    "check broke": "The check itself broke.",
}


def describe_doubt(doubt: Doubt) -> str:
    return _SENTENCES[doubt.kind].format(listing(doubt.subjects) or "no reason given")


def notes_on_leftovers(score: Score) -> list[str]:
    """This doubt is about the submission as a whole, so it is a note as well."""
    doubts = {doubt for verdict in score.verdicts.values() for doubt in verdict.doubts}
    return [describe_doubt(each) for each in doubts if each.kind == "passes with leftovers"]


def notes_on(scored: CriterionScore, is_file_undecided: bool, sources: Sources) -> list[str]:
    """If a file is undecided, the submission's own note already explains the unjudged checks."""
    reasons = []
    if scored.suspect:
        reasons.append(f"a person has to confirm the points of {count(scored.suspect, 'check')}")
    if scored.unjudged and not is_file_undecided:
        checks = count(scored.unjudged, "check")
        reasons.append(f"{checks} could not be judged, and earned no points yet")
    if first := scored.possible_offence:
        place = sources.file(first.file).place(first.line)
        reasons.append(
            f"{place}, may use the forbidden `{first.name}`, "
            "but only a person can tell whether it counts"
        )
    if reasons and scored.criterion.hidden:  # The student reads this, so it gives nothing away.
        reasons = ["an instructor must look at it"]
    return [f"{scored.criterion.name}: {reason}." for reason in reasons]
