"""Choose the command to run, and turn its errors into a message and an exit status."""

import errno
import gc
import signal
import sys
import traceback
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple, NoReturn

import click

from grader.errors import UsageError
from grader.reports.terminal import say
from grader.sandbox.errors import ProcessStopped
from grader.text import printable
from grader.warming import without_collecting


class Command(NamedTuple):
    module: str  # It is imported only when the command is used.
    summary: str


COMMANDS = {
    "new": Command("grader.cli.new", "Write a small, complete assignment to start from."),
    "verify": Command("grader.cli.verify", "Test the checks before any student meets them."),
    "handout": Command("grader.cli.handout", "Write the students' starter repository."),
    "class": Command("grader.cli.classroom", "Grade a whole class, and fill in a gradebook."),
    "by-hand": Command("grader.cli.by_hand", "Mark a class's work by hand, in the browser."),
    "export": Command("grader.cli.export", "Write an autograder for Gradescope or Classroom 50."),
}
_OUT_OF_RESOURCES = (
    errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN,
)  # fmt: skip


def is_available(name: str) -> bool:
    """The copy of Fairdeal in a handout has none of the instructor's commands."""
    return find_spec(COMMANDS[name].module) is not None


def _run_command(name: str | None, program: str, arguments: list[str]) -> int:
    if name and not is_available(name):
        raise UsageError(f"`{program}` is for instructors, and is not in this copy of Fairdeal.")
    with without_collecting():
        command = import_module(COMMANDS[name].module if name else "grader.cli.submission").command
    help_options = ["-h", "--help"]
    status = command.main(arguments, program, standalone_mode=False, help_option_names=help_options)
    return int(status or 0)


def run(arguments: list[str]) -> int:
    name = arguments[0] if arguments and arguments[0] in COMMANDS else None
    program = f"grade {name}" if name else "grade"
    try:
        return _run_command(name, program, arguments[1:] if name else arguments)
    except click.ClickException as error:
        say(f"{printable(error.format_message())}\nSee `{program} --help`.", err=True)
        return 2
    except UsageError as error:
        say(printable(str(error)), err=True)
        return 2
    except (click.Abort, KeyboardInterrupt):
        say("Interrupted.", err=True)
        return 130
    except BaseException as error:
        if isinstance(error, OSError) and error.errno in _OUT_OF_RESOURCES:
            problem = f"This machine stopped the run: {error.strerror}. Mend that, and run again."
        elif isinstance(error, ProcessStopped):
            problem = (
                f"No code can be run: {printable(error.detail)}. Check this machine's limits with "
                "`ulimit -a`, and any security policy that it has. Or grade in a container, in "
                "WSL2 or on another Linux machine."
            )
        else:
            say(printable(traceback.format_exc()), err=True)
            problem = "Fairdeal itself failed, which is a bug."
        say(f"{problem} This is no verdict on the work.", err=True)
        return 3


def main() -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # It then cleans up as for Ctrl-C.
    status = run(sys.argv[1:])
    say("", newline=False)  # If standard output is full, this keeps Python's own exit quiet.
    gc.freeze()  # Python would otherwise search all that is loaded for garbage, as it exits.
    sys.exit(status)
