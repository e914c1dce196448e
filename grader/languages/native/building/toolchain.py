"""Find the system's compiler, learn what it can do, and put together its commands."""

import contextlib
import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Callable, Collection
from pathlib import Path

import msgspec
import psutil

from grader.errors import UsageError
from grader.files import write_whole
from grader.languages.compiled.tools import Run, Tools, folders_of
from grader.languages.protocol import Setup
from grader.sandbox.errors import ProcessStopped
from grader.sandbox.process import require_start
from grader.text import shorten

_SUPPORT = Path(__file__).with_name("support.c")
_HEADERS = ("/usr/include", "/usr/local/include")
_WRAPPED = ("time", "read", "freopen", "_ZNSt8ios_base15sync_with_stdioEb")
# More of -fsanitize=undefined makes g++ 12 miscompile right code, such as `(c ? a : b)[i / 2] = x`.
_SANITIZERS = {
    "fail": ["-fsanitize=address,bounds,null,return,vla-bound", "-fno-sanitize-recover=all"],
    "warn": ["-fsanitize=address", "-fsanitize-recover=address"],
}
# Real programs often pass because an unset variable happens to be 0. A verdict must not be luck.
_UNSET_VARIABLES = {
    "fail": "-ftrivial-auto-var-init=pattern",
    "warn": "-ftrivial-auto-var-init=zero",
}
_UNSET_MEMORY = {"fail": 0xFE, "warn": 0}
# Older versions of addr2line name the wrong file with DWARF 5.
_ALWAYS = [
    "-gdwarf-4",
    "-g1",
    "-fno-pie",
    "-fno-omit-frame-pointer",
    "-Wuninitialized",
    "-Wreturn-type",
]


class _Abilities(msgspec.Struct):
    """What trying the compiler has shown."""

    flags: list[str]
    sanitizers: list[str]
    linker: list[str]
    support: bytes  # The object file that is linked into every binary.
    version: str = ""


def _find_compiler(is_cpp: bool, wanted: str) -> list[str]:
    """`wanted` is the rubric's choice, which comes before the environment's."""
    if wanted:
        family = r"clang(\+\+)?" if "clang" in wanted else r"g(cc|\+\+)"
        driver = ("clang", "clang++") if "clang" in wanted else ("gcc", "g++")
        name = re.sub(family, driver[is_cpp], wanted)
        if path := shutil.which(name):
            return [os.path.abspath(path)]
        raise UsageError(
            f"The rubric asks for the compiler {name}, which was not found. Install it, as with "
            f"`sudo apt install {wanted}`. Nothing was graded."
        )
    variable, names = ("CXX", ("g++", "clang++")) if is_cpp else ("CC", ("gcc", "clang"))
    chosen = shlex.split(os.environ.get(variable, ""))
    commands = [chosen] if chosen else [[name] for name in names]
    for name, *options in commands:
        if path := shutil.which(name):
            return [os.path.abspath(path), *options]
    problem = f"{variable} is {chosen[0]}, which" if chosen else " or ".join(names)
    raise UsageError(
        f"This assignment needs a compiler, and {problem} was not found. Install one, as with "
        f"`sudo apt install g++`, or name yours in {variable}. Nothing was graded."
    )


class Toolchain:
    def __init__(self, setup: Setup, test_files: Collection[str]) -> None:
        """Raises UsageError if there is no compiler."""
        self.options = setup.build
        suffixes = {Path(file).suffix for file in (*setup.expected_files, *test_files)}
        standard = setup.build.standard
        is_c = ".c" in suffixes or (standard and "++" not in standard)
        self.is_cpp = bool(suffixes & {".cpp", ".cc", ".hpp"}) or not is_c
        self.compiler = _find_compiler(self.is_cpp, setup.build.compiler)
        self.tools = Tools(setup, self.compiler[0], (*_HEADERS, *folders_of(self.compiler[0])))
        self.cache = setup.checks / "__pycache__"
        self._abilities = _Abilities([], [], [], b"")

    def tool(self, name: str) -> str | None:
        return shutil.which(name, path=self.tools.search_path)

    @property
    def support(self) -> bytes:
        return self._abilities.support

    @property
    def identity(self) -> str:
        found = self._abilities
        return repr((self.compiler, found.version, found.flags, found.sanitizers))

    @property
    def lacks_sanitizers(self) -> bool:
        return self.options.sanitize != "off" and not self._abilities.sanitizers

    @property
    def has_strict_flags(self) -> bool:
        return any("error" in flag for flag in self.options.flags)

    def is_cpp_file(self, file: str) -> bool:
        return self.is_cpp and not file.endswith(".c")

    def _start(self, file: str) -> list[str]:
        is_cpp, standard = self.is_cpp_file(file), self.options.standard
        version = [f"-std={standard}"] if standard and ("++" in standard) == is_cpp else []
        return [*self.compiler, "-x", "c++" if is_cpp else "c", *version, f"./{file}"]

    def judge(self, file: str) -> list[str]:
        """Compile as the course does, only to hear what the compiler says."""
        return [*self._start(file), *self.options.flags, "-S", "-o", os.devnull]

    def compile(self, file: str, target: str) -> list[str]:
        lenient = [flag for flag in self.options.flags if "error" not in flag and flag != "-w"]
        ours = [*_ALWAYS, *self._abilities.flags, *self._abilities.sanitizers]
        return [*self._start(file), *ours, *lenient, "-pipe", "-c", "-o", target]

    def compile_plainly(self, file: str, target: str) -> list[str]:
        """For code that is not the student's, and that takes long to compile."""
        settings = [flag for flag in self.options.flags if flag.startswith("-D")]
        start = self._start(file) if self.is_cpp_file(file) else [*self.compiler, "-x", "c", file]
        return [*start, *settings, "-fno-pie", "-c", "-o", target]

    def link(self, objects: list[str], target: str, own_names: Collection[str] = ()) -> list[str]:
        """A function of the student's that is named like the library's must not be wrapped."""
        wraps = [
            f"-Wl,--wrap={it}" for it in ("main", *_WRAPPED) if it == "main" or it not in own_names
        ]
        ours = [*self._abilities.linker, *self._abilities.sanitizers, "-no-pie", *wraps]
        theirs = [it for it in self.options.flags if it.startswith(("-l", "-L", "-Wl", "-pthread"))]
        return [*self.compiler, "support.o", *objects, *ours, *theirs, "-lm", "-o", target]

    def prepare(self, can_start: Callable[[Path], bool]) -> None:
        """Try the compiler, or recall an earlier trial. Raises UsageError if it cannot work."""
        status = os.stat(self.compiler[0])
        setting = (
            self.compiler,
            status.st_mtime_ns,
            self.options,
            self.is_cpp,
            os.uname(),
            psutil.Process().rlimit(psutil.RLIMIT_AS),  # Sanitizers need much address space.
        )
        key = hashlib.sha256(
            repr(setting).encode() + _SUPPORT.read_bytes() + Path(__file__).read_bytes()
        )
        path = self.cache / f"compiler-{key.hexdigest()[:16]}"
        with contextlib.suppress(OSError, msgspec.DecodeError):
            self._abilities = msgspec.msgpack.decode(path.read_bytes(), type=_Abilities)
            return
        files = {"support.c": _SUPPORT.read_bytes(), "trial.h": b"int main(void) { return 0; }\n"}
        require_start(self.tools.sandbox)
        try:
            with self.tools.among(files) as run:
                self._try(run, can_start)
        except ProcessStopped as stop:
            how = f"{stop.cause} {stop.detail}".strip()
            detail = f"{self.compiler[0]} was stopped in the sandbox, on an empty program ({how})"
            raise ProcessStopped("fault", detail) from None
        if not self.lacks_sanitizers:  # They may be installed by the next run.
            with contextlib.suppress(UsageError):  # A read-only assignment is only slower.
                write_whole(path, msgspec.msgpack.encode(self._abilities))

    def _try(self, run: Run, can_start: Callable[[Path], bool]) -> None:
        found = self._abilities
        _require(run(self.judge("trial.h")), 'Check "build" in the rubric.')
        found.version = run([*self.compiler, "--version"])[1]
        is_clang = "clang" in found.version
        found.flags = self._flags_for_unset_variables(run, is_clang)
        fill = _UNSET_MEMORY.get(self.options.sanitize, 0)
        language = "c++" if self.is_cpp else "c"
        command = [
            *self.compiler,
            "-x",
            language,
            f'-DUNSET_MEMORY="{fill}"',
            "-O1",
            "-fno-builtin",
            "-fno-pie",
            "-c",
            "support.c",
        ]
        _require(run(command), "Install the C and C++ libraries' headers.")
        found.support = (self.tools.folder / "support.o").read_bytes()
        sanitizers = _SANITIZERS.get(self.options.sanitize, [])
        if sanitizers and not is_clang:
            sanitizers = [*sanitizers, "-ftrapv"]
        if self.options.sanitize == "fail":
            overflow = ["-fsanitize=signed-integer-overflow"] if is_clang else []
            sanitizers = [*overflow, *sanitizers, "-D_GLIBCXX_ASSERTIONS"]
        for found.sanitizers in (sanitizers, []):
            for found.linker in (["-fuse-ld=gold"], []):  # gold is three times as fast.
                outcome = run(self.compile("trial.h", "trial.o"))
                outcome = outcome if outcome[0] else run(self.link(["trial.o"], "trial"))
                if outcome[0] == 0 and can_start(self.tools.folder / "trial"):
                    return
        _require((1, outcome[1] or "Its programs do not start."), "Try another in CC and CXX.")

    def _flags_for_unset_variables(self, run: Run, is_clang: bool) -> list[str]:
        """Without sanitizers, the code is built as the course would build it."""
        filling = _UNSET_VARIABLES.get(self.options.sanitize)
        if filling is None:
            return []
        # gcc needs -Og to notice most unset variables. clang notices them without optimising.
        flags = ["-Wsometimes-uninitialized"] if is_clang else ["-Og", "-Wmaybe-uninitialized"]
        return [*flags, filling] if run([*self.judge("trial.h"), filling])[0] == 0 else flags


def _require(outcome: tuple[int, str], fix: str) -> None:
    if outcome[0]:
        said = shorten(outcome[1].strip(), 600)
        raise UsageError(
            f"The compiler cannot build an empty program:\n{said}\n{fix} Nothing was graded."
        )
