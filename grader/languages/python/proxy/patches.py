"""Carry a check's patches of `input` and `print`, and its seed, over to the student's process.

Any other patch of a library makes the check run together with the student's code.
"""

import builtins
import contextlib
import random
import sys
from collections.abc import Iterator
from functools import wraps
from typing import Any

from grader.checks.student.session import StudentSession

from .process import StudentProcess

_PATCHABLE = {"input": builtins.input, "print": builtins.print}


class Patches:
    def __init__(self, session: StudentSession) -> None:
        self._session = session
        self._state_for_every_check: Any = None  # It is set by a seed in the wide scope.
        self._numpy_state: tuple[Any, ...] = ()
        self._process: StudentProcess | None = None
        self._sent = dict(_PATCHABLE)
        self._was_seeded = False

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Around one check file. Patches that it forgot to undo are undone afterwards."""
        real_seed = random.seed
        self._was_seeded, self._state_for_every_check = False, None

        @wraps(real_seed)
        def seed(*args: Any, **kwargs: Any) -> None:
            self._was_seeded = True
            real_seed(*args, **kwargs)
            if self._session.sharing.is_wide:
                self._state_for_every_check = random.getstate()

        random.seed = seed
        try:
            yield
        finally:
            random.seed = real_seed
            vars(builtins).update(_PATCHABLE)

    def send(self, process: StudentProcess) -> None:
        if process is not self._process:
            self._process, self._sent, self._numpy_state = process, dict(_PATCHABLE), ()
            if self._state_for_every_check:
                process.request("set_random_state", self._state_for_every_check)
        for name, original in _PATCHABLE.items():
            if (now := getattr(builtins, name)) is not self._sent[name]:
                self._sent[name] = now
                process.request("patch_builtin", name, None if now is original else now)
        if self._was_seeded:
            self._was_seeded = False
            process.request("set_random_state", random.getstate())
        if self._session.is_confirming and (numpy_random := sys.modules.get("numpy.random")):
            name, keys, *rest = numpy_random.get_state()
            if (state := (name, tuple(keys.tolist()), *rest)) != self._numpy_state:
                self._numpy_state = state
                process.request("set_numpy_state", state)
