import contextlib
import os
import sys

import pytest
from support import Assignment


def pytest_collection_modifyitems(items):
    """Files with slow tests go first, so that no worker is left with one at the end."""
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow)


@pytest.fixture
def make(tmp_path):
    """Write an assignment, and give a way to grade work against it in this process."""
    with contextlib.ExitStack() as stack:
        made = []

        def make(checks, **options):
            made.append(Assignment(tmp_path / f"assignment{len(made)}", stack, checks, **options))
            return made[-1]

        yield make


@pytest.fixture(params=["default", pytest.param("portable", marks=pytest.mark.slow)])
def either_path(request, monkeypatch):
    """Run a test with forked processes, and again as on a system without fork."""
    if request.param == "portable":
        monkeypatch.setenv("FAIRDEAL_SANDBOX", "portable")
        monkeypatch.setenv("FAIRDEAL_ALLOW_UNCONFINED", "1")


@pytest.fixture(autouse=True, scope="session")
def outside_github():
    """Our own CI's variables must not change what `grade` prints."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("GITHUB_")]:
            patch.delenv(name)
        if sys.platform != "linux":  # The tests' own work is safe to run where nothing confines it.
            patch.setenv("FAIRDEAL_ALLOW_UNCONFINED", "1")
        patch.setenv("PIP_COMPILE", "false")  # Most of what the tests install is never imported.
        yield
