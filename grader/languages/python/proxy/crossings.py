"""What has crossed between a check and the student's process, beyond plain values."""

from grader.languages.python.source.syntax import defining_modules
from grader.languages.python.wire import tables
from grader.languages.python.wire.proxies import ProxyClass, remote_of
from grader.languages.python.wire.table import Table
from grader.model.submission import Files


def any_objects(table: Table) -> bool:
    """A function that was only imported does not count, since calling it is exact."""
    for number, value in table.objects.items():
        remote = remote_of(value)
        if remote is None:
            if table.is_ours(number) and number in table.lent and number not in table.agreed:
                return True
        elif (type(value) is ProxyClass) == (remote.origin is not None):
            return True  # It is a class with a name, or an object without one.
    return False


def library_object(table: Table, files: Files) -> str:
    """The class of an object that is neither plain nor of the student's own making, if one came."""
    objects = table.objects.values()
    if table.copies_tables and any(
        remote_of(it) and type(it).__name__ == "module" for it in objects
    ):
        return "module"
    kinds = table.kinds_held | {kind for kind, _ in table.agreed.values()}
    # An array crosses as a copy, so a view of it would no longer share its memory.
    if kinds & {"ndarray", "array"}:
        return "ndarray"
    if kinds & {"table", *tables.KINDS}:
        return "table"
    for value in table.objects.values():
        remote, kind = remote_of(value), remote_of(type(value))
        if remote and kind and not remote.origin and not isinstance(value, BaseException):
            module, name = kind.origin or ("builtins", type(value).__name__)
            is_library = module not in ("builtins", "itertools") and module not in defining_modules(
                files
            )
            if is_library or name == "module":
                return name
    return ""
