"""Where in its line a syntax error is, and the errors whose message from Python misleads."""

import re
import warnings

from grader.checks.source.parsing import MAX_PARSED_BYTES
from grader.languages.protocol import Diagnosis
from grader.model.result import Line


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


def misused_else(line: Line) -> Diagnosis | None:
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
