"""What a marker said, as plain text."""

from grader.model.result import CriterionResult, Remark


def _describe(remark: Remark) -> str:
    place = f"{remark.line.place}: " if remark.line else ""
    points = f" ({remark.points:+})" if remark.points else ""
    return f"{place}{' '.join(remark.text.split())}{points}"


def describe_remarks(criterion: CriterionResult) -> str:
    return "; ".join(map(_describe, criterion.remarks))
