"""Keep builds on disk, because a submission's checks may be run by several forks in turn."""

import hashlib
import re
import shutil
from collections.abc import Collection
from pathlib import Path

import msgspec

from grader.files import write_whole
from grader.languages.compiled.syntax import included_by, sources_in
from grader.languages.compiled.tools import why_stopped
from grader.languages.native.calling.adapters import Adapter
from grader.languages.protocol import Setup
from grader.model.evidence import AbortReason
from grader.model.limits import Place
from grader.model.submission import Files
from grader.sandbox.errors import ProcessStopped

from .builder import Build, Builder
from .toolchain import Toolchain

_PLACE = re.compile(r"^([^(\n]*).*\n(?:\./)?([^:\n]+):(\d+)", re.MULTILINE)


class Builds:
    def __init__(self, setup: Setup, toolchain: Toolchain, adapters: list[Adapter]) -> None:
        self._setup = setup
        self._toolchain = toolchain
        self._adapters = adapters
        self._root = setup.scratch / "builds"
        self._root.mkdir(mode=0o700)

    def folder_of(self, files: Files) -> Path:
        digest = hashlib.sha256(ascii(sorted(inputs_of(files).items())).encode())
        return self._root / digest.hexdigest()

    def of(self, files: Files) -> Build:
        """Its binaries are in `folder_of(files)`, until the next submission is built."""
        folder = self.folder_of(files)
        if (folder / "build").is_file():
            return msgspec.json.decode((folder / "build").read_bytes(), type=Build)
        kept = self.folder_of(self._setup.reference or {})
        if folder != kept:
            for old in set(self._root.iterdir()) - {kept}:
                shutil.rmtree(old)
        folder.mkdir(exist_ok=True)
        try:
            build = self._build(inputs_of(files), folder)
        except ProcessStopped as stop:
            build = Build(failure=why_stopped(stop))
        except OSError as error:
            build = Build(failure=AbortReason("fault", f"the build failed ({error.strerror})"))
        if not (build.failure and build.failure.cause == "fault"):
            write_whole(folder / "build", msgspec.json.encode(build))
        return build

    def _build(self, files: Files, folder: Path) -> Build:
        tools = self._toolchain.tools
        with tools.among({**files, "support.o": self._toolchain.support}) as run:
            build = Builder(self._setup, self._toolchain, run, files).build(self._adapters)
            made = (*build.programs.values(), *build.modules.values())
            for name in {each.name for each in made if each.name}:
                (tools.folder / name).rename(folder / name)
        return build

    def places_by_address(self, binary: Path, addresses: Collection[str]) -> dict[str, list[Place]]:
        """The lines of source at each. Where calls are inlined, the innermost is first."""
        tool = self._toolchain.tool("addr2line")
        if not tool or not addresses:
            return {}
        options = ["--addresses", "--functions", "--inlines", "--demangle", "-e", "binary"]
        try:
            with self._toolchain.tools.among({"binary": binary.read_bytes()}) as run:
                output = run([tool, *options, *addresses])[1]
        except (ProcessStopped, OSError):  # Then the report only lacks the line.
            return {}
        _, *parts = re.split(r"(?m)^0x0*(\w+)\n", output)
        return {
            address: [
                Place(file, int(line), function) for function, file, line in _PLACE.findall(text)
            ]
            for address, text in zip(parts[::2], parts[1::2], strict=True)
        }


def inputs_of(files: Files) -> dict[str, bytes]:
    """Only source files go in. The compiler would prefer a stale `.gch` to its header."""
    names = {name for file in sources_in(files) for name in included_by(file, files)}
    return {name: content for name, content in files.items() if name in names}
