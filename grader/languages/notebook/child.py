"""The sandbox's side: run a cell as Jupyter would, without a screen, a shell or a keyboard."""

import __future__

import ast
import builtins
import contextlib
import io
import os
import random
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

from grader.languages.python.child.tracebacks import Tracebacks, error_text
from grader.model.notebook import SELF_CHECK

_DO_NOTHING = (
    "matplotlib", "config", "load_ext", "reload_ext", "autoreload", "store", "pinfo", "pinfo2",
    "timeit",
)  # fmt: skip
_NEED_A_SHELL = ("pip", "conda", "mamba", "uv", "bash", "sh", "script", "sx", "system", "!")
_ONLY_CHECK = ("otter", SELF_CHECK)  # With these, students check their answers in Jupyter.
_PLOT_WIDTH = 480  # In pixels.


class _Absent(ModuleType):
    """Stands for a tool that only helps a student in Jupyter. Every use of it does nothing."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        _shell().skipped |= self.__name__ not in _ONLY_CHECK
        return self


class Shell:
    """What `get_ipython()` gives. IPython itself is loaded only for the rarer magics."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module
        self.skipped = False
        self.figures: list[Any] = []
        self.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT  # For `compile`.

    def keep(self, value: Any) -> None:
        if value is not None:
            vars(self._module)["_"] = value

    def system(self, command: str) -> list[str]:
        self.skipped = True
        return []

    getoutput = system

    def run_line_magic(self, name: str, line: str, *body: str) -> Any:
        if name in _NEED_A_SHELL or (name == "timeit" and "-o" in line.split()):
            self.skipped = True
        elif name not in _DO_NOTHING:
            shell = self._real()
            # Depth 2 makes a magic see the variables of the cell, and not ours.
            return (
                shell.run_cell_magic(name, line, *body)
                if body
                else shell.run_line_magic(name, line, 2)
            )
        return None

    run_cell_magic = run_line_magic

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real(), name)

    def _real(self) -> Any:
        config = import_module("traitlets.config").Config()
        config.HistoryManager.enabled = False
        kind = import_module("IPython.core.interactiveshell").InteractiveShell
        names = vars(self._module)
        before = dict(names)
        shell = kind.instance(user_module=self._module, config=config)
        shell.system = shell.getoutput = self.system  # Such magics as `%ls` use these.
        # It adds an empty history under these names, which must not pass for the real one.
        for name in {"In", "Out", "_", "__", "___", "get_ipython"} - before.keys():
            names.pop(name, None)
        names.update(before)
        return shell


def _show(*args: Any, **keywords: Any) -> None:
    """As in Jupyter, a figure is finished once it is shown, or its cell ends."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        _shell().figures += map(pyplot.figure, pyplot.get_fignums())
        pyplot.close("all")


def _shell() -> Shell:
    shell: Shell = vars(builtins)["_fairdeal_shell"]
    return shell


def begin(name: str, path: str) -> None:
    """Make the notebook's module. As in Jupyter it is `__main__`, and checks import it by name."""
    module = sys.modules[name] = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__spec__=ModuleSpec(name, None), __file__=path)
    shell = Shell(module)
    vars(builtins).update(_fairdeal_shell=shell, get_ipython=lambda: shell, display=_display)
    sys.modules.update({name: _Absent(name) for name in _ONLY_CHECK})


def set_seed(value: int, variable: str) -> None:
    if variable:
        vars(sys.modules["__main__"])[variable] = value
        return
    random.seed(value)
    with contextlib.suppress(ImportError):
        import_module("numpy.random").seed(value)


def _display(*values: Any, **options: Any) -> None:
    for value in values:
        print(repr(value))


def _parsed(source: str, path: str, first_line: int) -> ast.Module:
    """Python's own messages name lines too, so it must count them from the top of the cell."""
    try:
        return ast.increment_lineno(ast.parse(source, path), first_line - 1)
    except SyntaxError as error:
        error.lineno = (error.lineno or 1) + first_line - 1
        raise


def _compiled(tree: ast.Module, path: str) -> CodeType:
    shell = _shell()
    # A notebook that only tries this import, to learn where it is, must find no Colab.
    if any(getattr(line, "module", "") == "google.colab" for line in tree.body):
        sys.modules["google.colab"] = _Absent("google.colab")
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        keep = ast.Attribute(ast.Name("_fairdeal_shell", ast.Load()), "keep", ast.Load())
        last.value = ast.Call(keep, [last.value], [])
    code: CodeType = compile(
        ast.fix_missing_locations(tree), path, "exec", shell.flags, dont_inherit=True
    )
    shell.flags |= code.co_flags & __future__.annotations.compiler_flag
    return code


def run_cell(path: str, python: str, first_line: int) -> tuple[Any, ...]:
    """Gives whether something was skipped, and then the parts of a `Raised`, if it failed."""
    shell, folder = _shell(), os.path.dirname(path) + os.sep
    shell.skipped = False
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        vars(pyplot)["show"] = _show
    try:
        code = _compiled(_parsed(python, path, first_line), path)
        if waiting := eval(code, vars(sys.modules["__main__"])):
            import_module("asyncio").run(waiting)
    except MemoryError:
        raise
    except BaseException as error:
        tracebacks = Tracebacks(
            lambda file: file.removeprefix(folder) if file.startswith(folder) else ""
        )
        text = error_text(error).replace(folder, "")
        return (
            shell.skipped,
            type(error).__name__,
            text,
            tracebacks.places_of(error),
            tracebacks.variables(error),
        )
    finally:
        _show()
    return (shell.skipped,)


def take_plots(most: int) -> tuple[bytes, ...]:
    """The figures since the last call, as PNG."""
    figures, plots = _shell().figures, []
    for figure in figures[:most]:
        with contextlib.suppress(Exception):
            figure.savefig(
                png := io.BytesIO(),
                format="png",
                dpi=_PLOT_WIDTH / figure.get_figwidth(),
                bbox_inches="tight",
            )
            plots.append(png.getvalue())
    figures.clear()
    return tuple(plots)
