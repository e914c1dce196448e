"""What all the submissions of a C or C++ assignment have in common."""

from typing import Protocol

from grader.languages.native.building.cache import Builds
from grader.languages.native.building.toolchain import Toolchain
from grader.languages.native.calling.adapters import Adapter
from grader.languages.native.calling.declarations import Declarations
from grader.languages.protocol import Setup

from .binary_sandbox import BinarySandbox


class Shared(Protocol):
    setup: Setup
    modules: set[str]  # The stems of the files that checks import.
    declarations: Declarations
    adapters: list[Adapter]
    toolchain: Toolchain
    builds: Builds
    binaries: BinarySandbox

    @property
    def reference_binaries(self) -> BinarySandbox: ...
