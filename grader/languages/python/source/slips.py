"""Name the slips in a call that gave a wrong answer. Each needs its line to have run."""

import ast
from collections.abc import Iterator, Mapping

from grader.checks.source.scopes import own_nodes
from grader.languages.protocol import Diagnosis
from grader.model.source_file import SourceFile
from grader.model.values import kind_of

from .diagnoses import RETURN_NONE
from .runs import Moment, header_of, is_inside, value_of, was_entered

_CONTAINERS = (str, list, dict, set, tuple)
_PURE_METHODS = ("upper", "lower", "strip", "lstrip", "rstrip", "replace", "title", "capitalize")
_NEED_VALUES = ("len", "print", "int", "float", "str", "list", "sum", "sorted")
_RESIZING = ("remove", "pop", "append", "insert", "extend")


def find_slip(
    function: ast.FunctionDef | None, moments: list[Moment], file: SourceFile
) -> Diagnosis | None:
    return next(_slips(function, moments, file), None)


def _slips(
    function: ast.FunctionDef | None, moments: list[Moment], file: SourceFile
) -> Iterator[Diagnosis]:
    for moment in {it.statement: it for it in reversed(moments)}.values():
        yield from uncalled_method(header_of(moment.statement), moment.before, file)
        yield from _kept_none(moment, file)
        yield from _lost_result(moment, file)
    if function:
        yield from _ignored_parameter(function, moments, file)
    yield from _loop_cut_short(moments, file)
    yield from _resized_while_looping(moments, file)
    yield from _looks_in_its_own_list(moments, file)
    for at, moment in enumerate(moments):
        if function and was_entered(moments, at) is False:
            yield from other_kind_of_empty(
                function, header_of(moment.statement), moment.before, file
            )


def _found(mistake: str, sentence: str) -> Diagnosis:
    return Diagnosis(None, sentence, mistake=mistake)


def uncalled_method(
    code: ast.AST, variables: Mapping[str, str], file: SourceFile
) -> Iterator[Diagnosis]:
    """A method that is passed to a function, as in `key=counts.get`, is meant not to be called."""
    nodes = list(ast.walk(code))
    calls = [it for it in nodes if isinstance(it, ast.Call)]
    passed = {call.func for call in calls}
    passed |= {
        it for call in calls if ast.unparse(call.func) not in _NEED_VALUES for it in call.args
    }
    passed |= {it.value for it in nodes if isinstance(it, ast.keyword)}
    for node in nodes:
        if isinstance(node, ast.Attribute) and node not in passed:
            owner = value_of(node.value, variables)
            # `add = items.append` makes a short name, but `word = word.lower` loses the word.
            is_alias = isinstance(code, ast.Assign) and code.value is node and not _keeps_name(code)
            if type(owner) in _CONTAINERS and hasattr(owner, node.attr) and not is_alias:
                yield _found(
                    "Names a method without calling it",
                    f"`{ast.unparse(node)}` on {file.line(node.lineno)} only names the method. "
                    "Without parentheses after it, it is not called.",
                )


def _keeps_name(assignment: ast.Assign) -> bool:
    return ast.unparse(assignment.value).startswith(f"{ast.unparse(assignment.targets[0])}.")


def assigns_none(statement: ast.AST, file: SourceFile) -> tuple[str, Diagnosis] | None:
    """The variable, if this stores what a method such as `sort` gives."""
    match statement:
        case ast.Assign(
            [ast.Name(name)], ast.Call(ast.Attribute(ast.Name() | ast.Subscript(), method))
        ):
            if method in RETURN_NONE and not ast.unparse(statement.value).startswith("self."):
                return name, _found(
                    f"Keeps the result of `{method}`, which is None",
                    f"`{method}` changes the list and gives None, so {file.line(statement.lineno)} "
                    f"sets `{name}` to None.",
                )
    return None


def _kept_none(moment: Moment, file: SourceFile) -> Iterator[Diagnosis]:
    if (found := assigns_none(moment.statement, file)) and moment.after.get(found[0]) == "None":
        yield found[1]


def _lost_result(moment: Moment, file: SourceFile) -> Iterator[Diagnosis]:
    match moment.statement:
        case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method in _PURE_METHODS:
            is_lost = type(value_of(owner, moment.before)) is str
        case ast.Expr(
            ast.Call(ast.Name("sorted" | "reversed")) | ast.BinOp() | ast.Compare() as code
        ):
            calls = [it for it in ast.walk(code) if isinstance(it, ast.Call) and it is not code]
            is_lost = not calls and not isinstance(getattr(code, "op", 0), ast.LShift | ast.RShift)
        case _:
            is_lost = False
    if is_lost:
        yield _found(
            "Works out a value and does not keep it",
            f"{file.line(moment.statement.lineno).capitalize()} works out a value, but does not "
            "keep it, so it changes nothing.",
        )


def _names(node: ast.AST, context: type) -> set[str]:
    return {it.id for it in ast.walk(node) if isinstance(it, ast.Name) and type(it.ctx) is context}


def _ignored_parameter(
    function: ast.FunctionDef, moments: list[Moment], file: SourceFile
) -> Iterator[Diagnosis]:
    """A parameter that gets a new value before any line could have read the argument."""
    unread = {each.arg for each in function.args.args}
    for statement in function.body:
        is_loop = isinstance(statement, ast.For)
        source = statement.iter if isinstance(statement, ast.For) else statement
        unread -= _names(source, ast.Load)
        if isinstance(statement, ast.For | ast.Assign):
            target = statement.target if isinstance(statement, ast.For) else statement
            has_run = any(it.statement is statement and it.before != it.after for it in moments)
            overwritten = unread & _names(target, ast.Store)
            if has_run and overwritten:
                line = file.line(statement.lineno)
                yield _found(
                    "Overwrites a parameter before using it",
                    f"{f'The loop on {line}' if is_loop else line.capitalize()} gives "
                    f"`{min(overwritten)}` a new value before the one that was passed in has been "
                    "used.",
                )
        unread -= _names(statement, ast.Load) | _names(statement, ast.Store)


def _always_returns(body: list[ast.stmt]) -> bool:
    return any(
        isinstance(it, ast.Return)
        or (isinstance(it, ast.If) and _always_returns(it.body) and _always_returns(it.orelse))
        for it in body
    )


def _loop_cut_short(moments: list[Moment], file: SourceFile) -> Iterator[Diagnosis]:
    last = moments[-1].statement
    if not isinstance(last, ast.Return):
        return
    for loop, variables, _ in moments:
        if isinstance(loop, ast.For) and is_inside(last, loop.body) and _always_returns(loop.body):
            items = value_of(loop.iter, variables)
            has_more = type(items) not in _CONTAINERS or len(items) > 1
            # A `return` under a condition that held may be the right end of a search.
            tests = (it for it in ast.walk(loop) if isinstance(it, ast.If))
            is_meant = any(is_inside(last, it.body) for it in tests)
            may_go_on = any(isinstance(it, ast.Continue) for it in ast.walk(loop))
            if has_more and not is_meant and not may_go_on:
                yield _found(
                    "Returns in the first round of a loop",
                    f"Every way through the loop on {file.line(loop.lineno)} meets a `return`, "
                    "which ends the function. So the loop never gets past its first item.",
                )


def resizing_line(loop: ast.For, statement: ast.AST) -> str:
    """The name of the list, if this statement adds to or takes from what the loop goes through."""
    items = loop.iter
    if isinstance(items, ast.Call) and ast.unparse(items.func) == "enumerate":
        items = items.args[0]
    if not isinstance(items, ast.Name):
        return ""
    # After `items = items[1:]`, the name is no longer that of the loop's list.
    if any(
        items.id in _names(it, ast.Store) for it in ast.walk(loop) if isinstance(it, ast.Assign)
    ):
        return ""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))) if method in _RESIZING:
            return name if name == items.id else ""
        case ast.Delete([ast.Subscript(ast.Name(name))]):
            return name if name == items.id else ""
    return ""


def resized(name: str, loop: ast.For, line: int, file: SourceFile) -> Diagnosis:
    return _found(
        "Changes a list's length while looping over it",
        f"{file.line(line).capitalize()} changes the length of `{name}` while the loop on "
        f"{file.line(loop.lineno)} is going through it. That changes which items the loop meets.",
    )


def _resized_while_looping(moments: list[Moment], file: SourceFile) -> Iterator[Diagnosis]:
    last_round = {
        it.statement: at for at, it in enumerate(moments) if type(it.statement) is ast.For
    }
    for loop, end in last_round.items():
        assert isinstance(loop, ast.For)
        for statement in dict.fromkeys(it.statement for it in moments[:end]):
            if is_inside(statement, loop.body) and (name := resizing_line(loop, statement)):
                yield resized(name, loop, statement.lineno, file)


def _looks_in_its_own_list(moments: list[Moment], file: SourceFile) -> Iterator[Diagnosis]:
    for loop in dict.fromkeys(moment.statement for moment in moments):
        match loop:
            case ast.For(ast.Name(item), ast.Name(items), [ast.If(test) as first, *_]):
                runs = [at for at, it in enumerate(moments) if it.statement is first]
                outcomes = {was_entered(moments, at) for at in runs}
                for words, outcome in (("not in", False), ("in", True)):
                    if ast.unparse(test) == f"{item} {words} {items}" and outcomes == {outcome}:
                        yield _found(
                            "Asks whether an item is in the list that it came from",
                            f"`{item}` comes from `{items}`, so `{ast.unparse(test)}` on "
                            f"{file.line(first.lineno)} is {str(outcome).lower()} every time.",
                        )


def other_kind_of_empty(
    function: ast.FunctionDef, test: ast.AST, variables: Mapping[str, str], file: SourceFile
) -> Iterator[Diagnosis]:
    """`items == []` is false for an empty tuple, and the function tests for it in no other way."""
    for node in ast.walk(test):
        match node:
            case ast.Compare(ast.Name(name), [ast.Eq()], [ast.List([]) | ast.Tuple([]) as empty]):
                written, value = ast.unparse(empty), variables.get(name)
                tests = {ast.unparse(it) for it in own_nodes(function) if isinstance(it, ast.expr)}
                others = {f"{name} == {value}", f"not {name}", f"len({name}) == 0"}
                if {written, value} == {"[]", "()"} and not others & tests:
                    kind, other = ("tuple", "list") if value == "()" else ("list", "tuple")
                    yield _found(
                        "Takes an empty list and an empty tuple for equal",
                        f"`{name} == {written}` on {file.line(node.lineno)} is false here, because "
                        f"`{name}` is {kind_of(kind)}, and {kind_of(kind)} never equals "
                        f"{kind_of(other)}.",
                    )
