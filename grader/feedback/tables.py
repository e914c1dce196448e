"""Say how a table, a series or an array differs from the one that was expected."""

from grader.model.evidence import Sides, TableDifference

from .sentences import expectation, shorten_code

_SENTENCES = {
    "one value": "{subject} is a whole {kind}, but one value was expected: {wanted}.",
    "columns": "{subject} has the columns {got}, but {wanted} were expected.",
    "length": "{subject} has {got}, but should have {wanted}.",
    "labels": "In {subject}, {where} is labelled {got}, but {wanted} was expected.",
    "value": "In {subject}, {where} is {got}, but {wanted} was expected.",
    "type": "In {subject}, {where} is of the type {got}, but {wanted} was expected.",
}
_MISTAKES = {
    "one value": "Gives many values for one",
    "columns": "Has other columns",
    "length": "Has another number of rows",
    "labels": "Has other rows, or another order",
    "value": "Has a wrong value in a table",
    "type": "Has a column of another type",
}


def describe_tables(difference: TableDifference, sides: Sides) -> tuple[str, str]:
    """Gives the sentence, and the kind of mistake."""
    kind, (got, wanted) = difference.kind, difference.values
    code = sides.returned_by.text if sides.returned_by else sides.subject
    subject = f"`{shorten_code(code, 100)}`" if code else f"your {difference.actual.kind}"
    sentence = _SENTENCES[kind].format(
        subject=subject,
        kind=difference.actual.kind,
        where=difference.where,
        got=got,
        wanted=expectation(sides, 60) if kind == "one value" else wanted,
    )
    return sentence[0].upper() + sentence[1:], _MISTAKES[kind]
