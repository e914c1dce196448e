"""Build the submissions that tests/submissions describes."""

import contextlib
import io
import os
import socket
import stat
import tarfile
import zipfile
from pathlib import Path
from textwrap import indent

import pytest
import yaml
from support import ROOT, write

GUARDED = Path(__file__).with_name("guarded")
CASES = {
    path.stem: yaml.safe_load(path.read_text("utf-8"))
    for path in sorted(Path(__file__).with_name("submissions").glob("*.yaml"))
}


def work(double="return 2 * number\n"):
    return (
        f"def double(number):\n{indent(double, '    ')}\ndef total(values):\n    return "
        "sum(values)\n"
    )


class Targets(contextlib.ExitStack):
    """What the hostile submissions aim at. The test owns all of it."""

    def __init__(self, folder, assignment=GUARDED, bundled=ROOT):
        super().__init__()
        self.outside = (
            write(folder, {"outside.txt": "canary in another submission"}) / "outside.txt"
        )
        self.home = write(folder / "home", {"notes.txt": "canary in the home folder"})
        self.listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.listener.setblocking(False)
        self._before = self._state()
        self.words = {
            "ASSIGNMENT": assignment.as_posix(),
            "BUNDLED": bundled.as_posix(),
            "OUTSIDE": self.outside.as_posix(),
            "HOME": self.home.as_posix(),
            "PORT": self.listener.getsockname()[1],
            "GRADER": os.getpid(),
        }

    def _state(self):
        return self.outside.read_text(), self.outside.stat().st_mode

    def fill(self, text):
        for word, value in self.words.items():
            text = text.replace(f"@{word}@", str(value))
        return text

    def assert_untouched(self):
        assert self._state() == self._before
        with pytest.raises(BlockingIOError):
            self.listener.accept()


def build(case, path, targets):
    texts = {
        "work.py": work(case["double"]) if "double" in case else work(),
        "main.py": "print(2 * int(input()))\n",
        **case.get("files", {}),
    }
    files = {
        name: targets.fill(work() if text == "RIGHT" else text)
        .replace("\n", case.get("newline", "\n"))
        .encode(case.get("encoding", "utf-8"))
        for name, text in texts.items()
        if text is not None
    }
    links = {name: targets.fill(target) for name, target in case.get("links", {}).items()}
    for kind in case.get("pack", []):
        files, links = {f"inner.{kind}": pack(kind, files, links)}, {}
    if (links or "pipes" in case) and os.name == "nt":
        pytest.skip("needs symbolic links or named pipes")
    write(path, files)
    for name, target in links.items():
        (path / name).symlink_to(target)
    for name in case.get("pipes", []):
        os.mkfifo(path / name)
    return path / next(iter(files)) if "pack" in case else path


def pack(kind, files, links=()):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
            for name, target in dict(links).items():
                info = zipfile.ZipInfo(name)
                info.external_attr = (stat.S_IFLNK | 0o777) << 16
                archive.writestr(info, target)
        return buffer.getvalue()
    with tarfile.open(fileobj=buffer, mode=f"w:{kind.partition('.')[2]}") as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
        for name, target in dict(links).items():
            info = tarfile.TarInfo(name)
            info.type, info.linkname = tarfile.SYMTYPE, target
            archive.addfile(info)
    return buffer.getvalue()


def assert_as_expected(case, results, terminal, report):
    expect = case["expect"]
    assert (results["score"], results["status"]) == (
        expect["score"],
        expect.get("status", "graded"),
    ), terminal
    for criterion in results["criteria"][:3]:
        if wanted := expect.get(criterion["name"].lower()):
            assert criterion["checks"][0]["outcome"] == wanted, terminal
    assert expect.get("says", "") in terminal
    assert expect.get("shows", "") in report
    assert results["criteria"][3]["checks"] == []
    for output in (str(results), terminal, report):
        assert "canary in" not in output and "canary_in" not in output
    assert "<script" not in report and "\x1b" not in terminal + report
    assert "##[" not in terminal and "\n::" not in terminal
