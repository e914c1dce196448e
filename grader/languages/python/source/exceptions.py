"""A plain sentence for the exceptions and syntax errors that beginners meet most."""

import re

from grader.model.evidence import AbortReason, Call
from grader.model.result import Line
from grader.model.values import kind_of
from grader.text import closest, count, listing

SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
# The first pattern that matches "Name: message" wins. In its sentence, {0} is the first group,
# and {a0} is that group as a type in plain words, such as "a string" for `str`.
_SENTENCES = (
    (r"IndexError: pop from empty", "There was nothing left to pop."),
    (r"IndexError: (\w+) (?:assignment )?index out of range", "That position is not in the {0}: the first is 0, and the last is its length minus 1."),
    (r"KeyError: (?!.Column not found)(.+)", "The key {0} is not there."),
    (r"NameError: name '(true|false|none|null)'", "Python writes these as `True`, `False` and `None`."),
    (r"NameError: name '(\w+)'", "Nothing is called `{0}` at that point. Check the spelling, and that it is set or imported before it is used."),
    (r"UnboundLocalError: .*?'(\w+)'", "`{0}` is used before this function has given it a value."),
    (r"ZeroDivisionError", "That line divides by zero."),
    (r"RecursionError", "The calls go deeper than Python allows. Is there a case that stops them, and is it reached?"),
    (r"AttributeError: 'NoneType' object has no attribute '(\w+)'", "The value before `.{0}` is None."),
    (r"AttributeError: '(\w+)' object has no attribute '(\w+)'", "The value before `.{1}` is {a0}, which has no `{1}`."),
    (r"TypeError: '(\w+)' object is not subscriptable", "Square brackets are used on {a0}, which has no items to pick from."),
    (r"TypeError: '(\w+)' object is not callable", "Round brackets come after {a0}, but only a function can be called."),
    (r"TypeError: (?:argument of type )?'(\w+)'(?: object)? is not (?:a container or )?iterable", "That line needs something with items in it, such as a list, but gets {a0}."),
    (r"TypeError: object of type '(\w+)' has no len", "`len` is used on {a0}, which has no length."),
    (r"TypeError: '(\w+)' object does(?: not|n't) support item", "The items of {a0} cannot be changed."),
    (r'TypeError: can only concatenate tuple \(not "(int|str|float)"\)', "`+` cannot join a tuple and {a0}. A tuple of one item needs a comma, as in `(item,)`."),
    (r'TypeError: can only concatenate (\w+) \(not "(\w+)"\)', "`+` cannot join {a0} and {a1}: both sides must be of one kind."),
    (r"TypeError: unsupported operand type\(s\) for (.+): '(\w+)' and '(\w+)'", "`{0}` does not work between {a1} and {a2}."),
    (r"TypeError: '(.+)' not supported between instances of '(\w+)' and '(\w+)'", "`{0}` cannot compare {a1} with {a2}."),
    (r"TypeError: '(\w+)' object cannot be interpreted as an integer", "A whole number is needed there, but it gets {a0}."),
    (r"TypeError: \w+ indices must be integers.* not '?(\w+)", "A position must be a whole number, but here it is {a0}."),
    (r"TypeError: .*unhashable type: '(\w+)'", "A set's item or a dictionary's key cannot be {a0}."),
    (r"TypeError: ([\w.]+)\(\) (?:missing \d+ required|takes .*argument)", "`{0}` is called with the wrong number of arguments."),
    (r"ValueError: invalid literal for int\(\) with base 10: (.+)", "`int` cannot read {0} as a whole number."),
    (r"ValueError: could not convert string to float: (.+)", "`float` cannot read {0} as a number."),
    (r"ValueError: (?:.* not in (?:list|tuple))", "The value that it looks for is not there."),
    (r"ValueError: (max|min)\(\) .*empty", "`{0}` needs at least one item."),
    (r"ValueError: (?:too many|not enough) values to unpack", "There are not as many names as there are values to give them."),
    (r"ModuleNotFoundError: No module named '([\w.]+)'", "`{0}` is not among your files, and is not installed where the work is graded."),
    (r"FileNotFoundError: .*: '(?![/\\]|\w:|\.\.)", "There is no file of that name. Check its spelling, and the folder that it is in."),
    (r"(?:PermissionError|FileNotFoundError)", "While it is graded, your code can use only the files in its own folder, and no network or other program."),
    (r"SyntaxError: expected ':'", "That line needs a colon at its end."),
    (r"SyntaxError: '(.)' was never closed", "A `{0}` opens there, and is never closed."),
    (r"SyntaxError: (?:unmatched|closing parenthesis) '(.)'", "The `{0}` there has no bracket to match it."),
    (r"SyntaxError: unterminated", "A string begins there, and has no closing quote."),
    (r"SyntaxError: Missing parentheses in call to 'print'", "Write `print(...)`, with brackets."),
    (r"SyntaxError: .*'=='", "`=` stores a value in the name on its left, and `==` compares two values."),
    (r"SyntaxError: .*forgot a comma", ""),
    (r"SyntaxError: 'return' outside", "That `return` is not inside a function. Check its indentation."),
    (r"SyntaxError: invalid non-printable character U\+00A0", "That line has a no-break space, which comes with pasted text. Type its spaces again."),
    (r"SyntaxError: invalid (?:non-printable )?character", "That character is not Python, and may have come with pasted text. Type the line again."),
    (r"IndentationError: expected an indented block", "A line that ends in a colon needs an indented line below it."),
    (r"IndentationError: unexpected indent", "That line is indented more than it should be."),
    (r"IndentationError: unindent", "That line does not line up with any line above it."),
    (r"TabError", "Tabs and spaces are mixed there. Indent with spaces only."),
    (r"SyntaxError", "The mistake is at that place, or shortly before it."),
)  # fmt: skip
_ARGUMENTS = r"([\w.]+)\(\) (?:missing (\d+) required positional|takes (\d+) positional arguments? but (\d+))"


def _from_the_line(abort: AbortReason, line: Line) -> str:
    """A better sentence, for cases where the line and its variables tell more than the message."""
    if abort.exception == "IndexError":
        indexed = set(re.findall(r"(?<![\w.])(\w+)\[", line.text))
        if len(indexed) == 1 and abort.variables.get(name := indexed.pop()) in ("[]", "()", "''"):
            return f"`{name}` is empty, so it has no item at any position."
    if names := _meant_name(abort):
        return f"Nothing is called `{names[0]}` at that point. Did you mean `{names[1]}`?"
    used = re.search(r"\.(sort|reverse|append)\([^()]*\)\)*[.\[]", line.text)
    if used and "'NoneType'" in abort.detail:
        return f"`{used[1]}` changes the list and gives None, so nothing more can be done with its result."
    builtin = re.search(r"\bin (list|tuple|set|dict|str):", line.text)
    if builtin and abort.detail == "'type' object is not iterable":
        return f"`{builtin[1]}` is the name of one of Python's types, not of a variable of yours."
    return ""


def explain_exception(abort: AbortReason, last_call: Call | None, line: Line | None) -> str:
    miscount = re.match(_ARGUMENTS, abort.detail)
    if abort.exception == "TypeError" and miscount and not abort.places and last_call:
        given = last_call.argument_count
        name, missing, takes, got = miscount.groups()
        has = given + (int(missing) if missing else int(takes) - int(got))
        if "." in name:
            needs = f"{given + 1}: first `self`, then the {given} that the assignment passes"
            return f"`{name}` has {count(has + 1, 'parameter')}, but needs {needs if given else 'only `self`'}."
        return f"`{name}` has {count(has, 'parameter')}, but the assignment calls it with {given}. Compare your `def` line with the handout."
    if line and (sentence := _from_the_line(abort, line)):
        return sentence
    for pattern, sentence in _SENTENCES:
        if match := re.match(pattern, f"{abort.exception}: {abort.detail[:300]}"):
            kinds = {f"a{at}": kind_of(group) for at, group in enumerate(match.groups())}
            return sentence.format(*match.groups(), **kinds)
    return ""


def name_mistake(abort: AbortReason, last_call: Call | None) -> str:
    """For the few exceptions whose explanation is their cause."""
    if re.match(_ARGUMENTS, abort.detail) and last_call and not abort.places:
        return "Has the wrong number of parameters"
    if re.match(r"name '(true|false|none|null)'", abort.detail):
        return "Misspells `True`, `False` or `None`"
    return "Misspells a variable" if _meant_name(abort) else ""


def _meant_name(abort: AbortReason) -> tuple[str, str] | None:
    """The unknown name, and the variable that is spelt nearly the same."""
    unknown = re.search(r"(?:name|local variable) '(\w{3,})'", abort.detail)
    if unknown and abort.exception in ("NameError", "UnboundLocalError"):
        # A variable that is only set later may well look like another, as `total2` does.
        is_unset = abort.exception == "UnboundLocalError"
        guess = closest(unknown[1], abort.variables, 0.9 if is_unset else 0.75)
        if guess and not (is_unset and re.search(r"\d", unknown[1] + guess)):
            return unknown[1], guess
    return None


def values_on(line: Line, variables: dict[str, str]) -> str:
    code = re.sub(r"""("[^"]*"|'[^']*'|#.*)""", "", line.text)
    names = dict.fromkeys(re.findall(r"(?<![\w.])\w+", code))
    values = [f"`{name}` was {variables[name]}" for name in names if name in variables]
    return f"At that moment, {listing(values[:5])}." if values else ""
