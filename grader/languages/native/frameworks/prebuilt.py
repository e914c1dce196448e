"""Build a framework's own code, once for the assignment."""

import posixpath
import re
from pathlib import Path

import msgspec

from grader.errors import UsageError
from grader.languages.compiled.tools import LIMITS, Run, remembered
from grader.languages.native.building.toolchain import Toolchain
from grader.model.submission import Files
from grader.model.suffixes import HEADER_SUFFIXES
from grader.sandbox.errors import ProcessStopped
from grader.text import shorten

from .descriptions import Framework

_TESTING = Path(__file__).with_name("testing.c")
_LIMITS = LIMITS._replace(cpu_seconds=240, wall_seconds=300)
# Catch2's own handlers would keep us from seeing where a crash was.
_SETTINGS = ("-DCATCH_CONFIG_MAIN", "-DCATCH_CONFIG_NO_POSIX_SIGNALS")
_NOT_BUILT = re.compile(r"(.*/)?(g(test|mock)(?!-all)[\w-]*\.cc|.*/(test|samples)/.*)")


class Prebuilt(msgspec.Struct):
    objects: dict[str, bytes]
    flags: list[str]  # For compiling a test file.
    libraries: list[str]


def build_framework(
    toolchain: Toolchain, framework: Framework, file: str, text: bytes, own: Files
) -> Prebuilt:
    """`text` includes the framework. `own` are its files beside the checks. Raises UsageError."""
    include = framework.header.search(text)
    assert include is not None
    suffix = ".c" if framework.name == "Unity" else ".cpp"
    main = posixpath.join(posixpath.dirname(file), f"fairdeal-main{suffix}")
    files = {
        **own,
        main: include[0] + b"\n" + framework.main.encode(),
        "testing.c": _TESTING.read_bytes(),
    }

    def build() -> Prebuilt:
        try:
            with toolchain.tools.among(files, _LIMITS) as run:
                return _build(toolchain, run, framework, files)
        except ProcessStopped as stop:
            detail = f"{framework.name} could not be built ({stop.cause} {stop.detail})"
            raise ProcessStopped("fault", detail) from None

    key = (
        toolchain.identity,
        toolchain.options,
        sorted(files.items()),
        Path(__file__).read_bytes(),
    )
    return remembered(toolchain.cache / framework.name, key, Prebuilt, build)


def _build(toolchain: Toolchain, run: Run, framework: Framework, files: Files) -> Prebuilt:
    folders = {str(folder) for name in files for folder in Path(name).parents[:3]}
    built = Prebuilt({}, [f"-I{folder}" for folder in sorted(folders)], [])
    sources = [
        it for it in files if not it.endswith(HEADER_SUFFIXES) and not _NOT_BUILT.fullmatch(it)
    ]
    for number, source in enumerate(sources):
        target = f"fairdeal-framework-{number}.o"
        # Unity compares the student's strings and arrays itself, so it needs the sanitizers.
        is_plain = source == "testing.c" or framework.name != "Unity"
        command = (
            toolchain.compile_plainly(source, target)
            if is_plain
            else toolchain.compile(source, target)
        )
        status, output = run([*command, *built.flags, *_SETTINGS, "-w"])
        if status:
            fix = "Put its headers and sources beside the checks"
            if framework.packages:
                fix += f", or install it with `sudo apt install {' '.join(framework.packages)}`"
            raise UsageError(
                f"The checks need {framework.name}, which could not be built:\n"
                f"{shorten(output.strip(), 600)}\n{fix}. Nothing was graded."
            )
        built.objects[target] = (toolchain.tools.folder / target).read_bytes()
    has_own_sources = len(sources) > 2
    for name in framework.libraries:
        found = run([*toolchain.compiler, f"-print-file-name=lib{name}.a"])[1].strip()
        if found.startswith("/") and not has_own_sources:
            built.libraries.append(found)
    return built
