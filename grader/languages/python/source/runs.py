"""Read a trace beside the source: which statement each step ran, and with what values."""

import ast
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from grader.checks.source.parsing import parse_or_empty
from grader.model.evidence import Step, Trace
from grader.model.source_file import SourceFile
from grader.model.submission import Files
from grader.text import count, listing, shorten

UNKNOWN = object()
_MAX_VALUES = 6
_ARITHMETIC: dict[type, Any] = {ast.Add: operator.add, ast.Sub: operator.sub}


class Moment(NamedTuple):
    """One run of one statement. For a loop or an `if`, that is only its first line."""

    statement: ast.stmt
    before: dict[str, str]  # The variables, as text.
    after: dict[str, str]


def statements_by_line(source: bytes) -> dict[int, ast.stmt]:
    """The innermost statement on each line. Of `if a: b`, that is the `if`."""
    found: dict[int, ast.stmt] = {}
    for node in ast.walk(parse_or_empty(source)):
        if isinstance(node, ast.stmt):
            for line in range(node.lineno, (node.end_lineno or node.lineno) + 1):
                outer = found.get(line)
                if not (isinstance(outer, ast.If | ast.For | ast.While) and outer.lineno == line):
                    found[line] = node
    return found


def moments_of(trace: Trace, index: int, files: Files) -> list[Moment]:
    """What the call that holds this step did, up to and with that step."""
    last = trace.steps[index]
    statements = statements_by_line(files.get(last.file, b""))
    steps: list[Step] = [step for step in trace.steps[: index + 1] if step.frame == last.frame]
    variables = steps[0].values
    moments: list[Moment] = []
    previous_line = 0
    for step in steps[1:]:
        before, variables = variables, {**variables, **step.values}
        if statement := statements.get(step.line):
            # Python reports each line of a statement that is written over several.
            if moments and moments[-1].statement is statement and step.line != previous_line:
                before = moments.pop().before
            moments.append(Moment(statement, before, variables))
        previous_line = step.line
    return moments


def until_return(moments: list[Moment], gave_value: bool) -> list[Moment]:
    """A whole call's moments, such that the last is the `return` that ended it, if one did."""
    for at in reversed(range(len(moments))):
        statement = moments[at].statement
        if isinstance(statement, ast.Return):  # Only a `with` or a `finally` runs after it.
            return moments[: at + 1]
    last = moments[-1]
    if gave_value and isinstance(last.statement, ast.If):
        return [*moments, last._replace(statement=last.statement.body[-1])]  # `if a: return b`
    match last.statement:
        case ast.Expr(ast.Constant()) | ast.Pass() if len(moments) > 1:
            return moments[:-1]
    return moments


def header_of(statement: ast.stmt) -> ast.AST:
    """The part of it that runs on its own line."""
    if hasattr(statement, "body") and statement.body[0].lineno > statement.lineno:
        return getattr(statement, "test", None) or getattr(statement, "iter", ast.Pass())
    return statement


def value_of(node: ast.AST, variables: Mapping[str, str]) -> Any:
    """Work out a name, an index or a length from the texts of the variables. It runs no code."""
    try:
        match node:
            case ast.Name() | ast.Attribute():
                return ast.literal_eval(variables[ast.unparse(node)])
            case ast.Subscript(value=items, slice=at):
                return value_of(items, variables)[value_of(at, variables)]
            case ast.Call(func=ast.Name(id="len"), args=[items]):
                return len(value_of(items, variables))
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as sign, right=right):
                return _ARITHMETIC[type(sign)](
                    value_of(left, variables), value_of(right, variables)
                )
            case ast.expr():
                return ast.literal_eval(node)
    except (LookupError, TypeError, ValueError, SyntaxError, OverflowError):
        pass
    return UNKNOWN


def values_in(node: ast.AST, variables: Mapping[str, str]) -> dict[str, str]:
    """The variables that the code reads, and the items that it picks from them."""
    nodes = [it for it in ast.walk(node) if isinstance(getattr(it, "ctx", None), ast.Load)]
    nodes.sort(key=lambda it: (getattr(it, "lineno", 0), getattr(it, "col_offset", 0)))
    # A comprehension's own variables are not in the trace, but may have namesakes there.
    inner = {
        name.id if isinstance(name, ast.Name) else name.arg
        for scope in ast.walk(node)
        if isinstance(scope, ast.comprehension | ast.arguments)
        for name in ast.walk(getattr(scope, "target", scope))
        if isinstance(name, ast.Name | ast.arg)
    }
    known = {name: text for name, text in variables.items() if text and name not in inner}
    found, covered = {}, set[ast.AST]()
    for each in nodes:
        if isinstance(each, ast.Subscript) and each not in covered:
            if (value := value_of(each, known)) is not UNKNOWN:
                found[ast.unparse(each)] = repr(value)
                covered.update(ast.walk(each.value))
        elif each not in covered and ast.unparse(each) in known:
            found[ast.unparse(each)] = known[ast.unparse(each)]
    return dict(list(found.items())[:_MAX_VALUES])


def is_inside(statement: ast.stmt, body: list[ast.stmt]) -> bool:
    return bool(body) and body[0].lineno <= statement.lineno <= (body[-1].end_lineno or 0)


def was_entered(moments: list[Moment], at: int) -> bool | None:
    """Whether the body of the `if` or loop at this moment ran. None if lines cannot show it."""
    statement = moments[at].statement
    if not isinstance(statement, ast.If | ast.For | ast.While):
        return None
    following = moments[at + 1].statement if moments[at + 1 :] else None
    if statement.body[0].lineno == statement.lineno:
        is_return = isinstance(statement, ast.If) and isinstance(statement.body[0], ast.Return)
        return following is statement.body[0] if is_return and following else None
    return bool(following and is_inside(following, statement.body))


def reason_for_last(moments: list[Moment], file: SourceFile) -> str:
    """The last decision without which the last moment would not have come, as a sentence."""
    loops = [it.statement for it in moments if isinstance(it.statement, ast.For | ast.While)]
    around = [it for it in loops if is_inside(moments[-1].statement, it.body)]
    for at in reversed(range(len(moments))):
        statement, variables, _ = moments[at]
        entered = was_entered(moments, at)
        if isinstance(statement, ast.For) and is_inside(moments[-1].statement, statement.body):
            return ""  # Anything earlier belongs to another round.
        if not _decides(statement, moments[-1].statement, around):
            continue
        if isinstance(statement, ast.For) and entered is False:
            return _end_of_loop(moments[: at + 1], file)
        if isinstance(statement, ast.If | ast.While) and not isinstance(
            statement.test, ast.Constant
        ):
            if entered is None:
                return ""
            test = shorten(ast.unparse(statement.test), 100)
            values = [
                f"`{name} = {it}`" for name, it in values_in(statement.test, variables).items()
            ]
            given = f", with {listing(values)}" if values else ""
            return f"`{test}` on {file.line(statement.lineno)} was {str(entered).lower()}{given}."
    return ""


def _decides(decision: ast.stmt, last: ast.stmt, loops: Sequence[ast.stmt]) -> bool:
    """Whether it holds the last statement, or has a way to jump past it. `loops` hold that too."""
    inner = list(ast.walk(decision))
    jumps: tuple[type, ...] = (ast.Return, ast.Raise)
    if isinstance(decision, ast.If) and any(decision in ast.walk(loop) for loop in loops):
        jumps += (ast.Break, ast.Continue)
    return last in inner or any(isinstance(node, jumps) for node in inner)


def _end_of_loop(moments: list[Moment], file: SourceFile) -> str:
    loop, rounds = moments[-1].statement, -1
    assert isinstance(loop, ast.For)
    for at in reversed(range(len(moments))):
        statement = moments[at].statement
        if statement is not loop and not is_inside(statement, loop.body):
            break
        rounds += statement is loop
    if not rounds:
        items = shorten(ast.unparse(loop.iter), 100)
        return f"The loop on {file.line(loop.lineno)} never ran, because `{items}` had no items."
    return f"The loop on {file.line(loop.lineno)} came to its end, after {count(rounds, 'round')}."
