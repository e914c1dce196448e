"""Where in its line a syntax error is, and the errors whose message from Python misleads."""

import re
import warnings

from grader.checks.source.parsing import MAX_PARSED_BYTES
from grader.languages.protocol import Diagnosis
from grader.model.result import Line

_FROM_OTHER_LANGUAGES = (
    (r"&&", "Python writes `&&` as `and`.", "Writes `&&` or `||`"),
    (r"\|\|", "Python writes `||` as `or`.", "Writes `&&` or `||`"),
    (r"([+-])\1\s*;?\s*$", r"Python has no `\1\1`. It writes `\1= 1`.", "Writes `++` or `--`"),
    (r"!(?!=)", "Python writes `!` as `not`.", "Writes `!` for `not`"),
    (r"=([<>])", r"Python writes `=\1` as `\1=`.", "Writes `=<` or `=>`"),
    (
        r"^[A-Za-z_]\w*(?:-\w+)+(?= *=(?!=))",
        r"`\g<0>` is no name, because `-` means minus. A name may have `_`.",
        "Has a hyphen in a name",
    ),
)


def column_of(source: bytes, line: Line) -> int:
    """The place in the line's text, from 1, or 0 if it is not known."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if len(source) <= MAX_PARSED_BYTES:
                compile(source, "", "exec", dont_inherit=True)
    except IndentationError:
        pass  # The report shows the line without its indentation.
    except SyntaxError as error:
        whole = source.split(b"\n")[line.number - 1].decode(errors="replace")
        if error.lineno == line.number and error.offset and whole.strip() == line.text:
            indentation = len(whole) - len(whole.lstrip())
            return max(1, min(error.offset - indentation, len(line.text) + 1))
    except (ValueError, RecursionError, MemoryError):
        pass
    return 0


def misleading(line: Line, source: bytes) -> Diagnosis | None:
    code = re.sub(r"""("[^"]*"|'[^']*')|#.*""", lambda it: " " * len(it[0]), line.text)
    for pattern, sentence, mistake in _FROM_OTHER_LANGUAGES:
        if found := re.search(pattern, code):
            return Diagnosis(
                None, found.expand(sentence), mistake=mistake, column=found.start() + 1
            )
    return _misused_else(line) or _misplaced_else(line, source)


def _misplaced_else(line: Line, source: bytes) -> Diagnosis | None:
    """The nearest line above it that is not indented further must begin a block that it can end."""
    word = re.match(r"(else\s*:|elif\b.*:\s*$)", line.text)
    *above, own = source.decode(errors="replace").expandtabs().split("\n")[: line.number]
    depth = len(own) - len(own.lstrip())
    code = (it for it in reversed(above) if it.strip() and not it.lstrip().startswith("#"))
    before = next((it for it in code if it[: depth + 1].strip()), "")
    if not word or re.match(rf" {{{depth}}}(if|elif|for|while|except|[])}}])", before):
        return None
    sentence = (
        f"This `{line.text[:4]}` belongs to no `if`. It must line up with its `if`, and all the "
        "lines between the two must be indented further."
    )
    return Diagnosis(None, sentence, mistake="Has an `else` that belongs to no `if`", column=1)


def _misused_else(line: Line) -> Diagnosis | None:
    if written := re.match(r"(else\s+if|elseif|elsif)\b", line.text):
        sentence = f"Python writes `{written[0]}` as `elif`."
        return Diagnosis(None, sentence, mistake="Writes `else if` for `elif`", column=1)
    if condition := re.match(r"else\b\s*([^\s:#].*):\s*(#.*)?$", line.text):
        sentence = (
            "`else` takes no condition. A further branch with a condition starts with `elif`."
        )
        mistake = "Gives `else` a condition"
        return Diagnosis(None, sentence, mistake=mistake, column=condition.start(1) + 1)
    return None
