"""The answers of one function of the reference, from a sandbox of its own."""

import copy
from typing import Any, NoReturn

from grader.checks.student.protocol import Answer
from grader.languages.python.child import precompiled
from grader.languages.python.wire.decode import SharedProxies
from grader.model.evidence import Origin
from grader.model.limits import Place, Usage
from grader.sandbox.errors import ProcessStopped

from .process import StudentProcess, raised_by_student
from .shared import Shared


class Oracle:
    def __init__(self, shared: Shared, function: Origin) -> None:
        self._shared = shared
        self._function = function
        self._process: StudentProcess | None = None
        self.usage = Usage(shared.setup.limits)
        self.shared_proxies = SharedProxies(self.operate)

    def answer(self, arguments: tuple[Any, ...]) -> Answer:
        """Raises ProcessStopped if the reference cannot answer."""
        self.usage = Usage(self._shared.setup.limits)
        process, arguments = self._process or self._start(), copy.deepcopy(arguments)
        try:
            return Answer(process.request("invoke", *self._function, arguments), arguments)
        except Exception as error:
            if raised := raised_by_student(error):
                return Answer(None, arguments, raised.name)
            raise

    def _start(self) -> StudentProcess:
        files = self._shared.setup.reference
        if files is None:
            raise ProcessStopped("fault", "it needs a solution in reference/")
        sandbox = self._shared.reference_sandbox()
        sandbox.wait_until_ready()
        sandbox.workdir.reset(files)
        compiled = precompiled.pack(files, str(sandbox.workdir.path))
        prepared = self._shared.prepared_reference(sandbox, self._function[0])
        self._process = (
            prepared.hand_to(self, self)
            if prepared
            else StudentProcess(sandbox, compiled, self, self)
        )
        try:
            self._process.request("lookup", *self._function)
        except Exception as error:
            detail = f"the reference has no working {self._function[1]}"
            raise ProcessStopped("fault", detail) from error
        return self._process

    def close(self) -> None:
        if self._process:
            self._process.end()

    # These implement the process's `Owner` and `Console`.

    def operate(self, *_: Any, **__: Any) -> NoReturn:
        detail = "the reference gives an object, and only plain values can be compared"
        raise ProcessStopped("fault", detail)

    def stopped(self, stop: ProcessStopped) -> NoReturn:
        raise ProcessStopped("fault", f"the reference itself was stopped ({stop.cause})")

    def write(self, text: str, is_error: bool) -> None:
        pass

    def read_line(self, places: list[Place]) -> str:
        return ""

    def on_replaced_call(self, name: str, ran_out: bool, places: list[Place]) -> None:
        pass
