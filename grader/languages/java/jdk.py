"""Find the system's JDK and JUnit, and compile with javac in a sandbox."""

import os
import re
import shutil
from pathlib import Path

from grader.errors import UsageError
from grader.files import files_under
from grader.languages.compiled.tools import Tools, remembered
from grader.languages.protocol import Setup
from grader.model.submission import Files
from grader.sandbox.process import require_start
from grader.text import listing, shorten

SYSTEM_JARS = Path("/usr/share/java")
# These make a JVM start sooner, and print the same on every machine.
JVM_OPTIONS = (
    "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xlog:disable", "-Xms16m",
    "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-Dstderr.encoding=UTF-8",
    "-Duser.language=en", "-Duser.country=US", "-Djava.awt.headless=true", "-Djava.io.tmpdir=.",
)  # fmt: skip
_JAVAC_OPTIONS = (
    *(f"-J{option}" for option in JVM_OPTIONS), "-J-Xmx768m",
    "-g", "-encoding", "UTF-8", "-proc:none", "-implicit:none", "-nowarn", "-Xmaxerrs", "1000",
)  # fmt: skip
_OUTPUT = "fairdeal-classes"
_LAUNCHER = Path(__file__).with_name("launcher")


class Jdk:
    def __init__(self, setup: Setup) -> None:
        """Raises UsageError if there is none."""
        chosen = os.environ.get("JAVA_HOME")
        javac = shutil.which("javac", path=os.path.join(chosen, "bin") if chosen else None)
        if javac is None:
            problem = (
                f"JAVA_HOME is {chosen}, which has no javac" if chosen else "javac was not found"
            )
            raise UsageError(
                f"This assignment needs a JDK of version 11 or later, and {problem}. Install "
                "one, as with `sudo apt install default-jdk-headless`, or name yours in "
                "JAVA_HOME. Nothing was graded."
            )
        self._javac = Path(javac).resolve()
        home = self._javac.parent.parent
        self.java = str(home / "bin" / "java")
        self.identity = repr((str(home), self._javac.stat().st_mtime_ns))
        folders = [home / name for name in ("bin", "conf", "lib", "release")]
        # Debian keeps the JDK's settings in /etc, and links to them.
        links = [
            it for name in ("conf", "lib") for it in (home / name).rglob("*") if it.is_symlink()
        ]
        self.readable = tuple(map(str, (*folders, *links, SYSTEM_JARS)))
        self.tools = Tools(setup, str(self._javac), self.readable, is_jvm=True)
        self._cache = setup.checks / "__pycache__"

    def compile(
        self, sources: Files, jars: Files, system_jars: list[str]
    ) -> tuple[Files | None, str]:
        """Gives the classes, or None, and what javac said. Raises ProcessStopped."""
        own = {f"fairdeal-lib/{name}": content for name, content in jars.items()}
        path = os.pathsep.join([_OUTPUT, *own, *system_jars])
        command = [str(self._javac), *_JAVAC_OPTIONS, "-cp", path, "-d", _OUTPUT]
        with self.tools.among({**sources, **own}) as run:
            status, output = run([*command, *(f"./{name}" for name in sources)])
            folder = self.tools.folder / _OUTPUT
            made = {
                it.relative_to(folder).as_posix(): it.read_bytes() for it in files_under(folder)
            }
        return None if status else made, output

    def launcher(self, main: str, jars: Files, system_jars: list[str]) -> Files:
        """The classes that start a program or a framework. Raises UsageError."""
        names = ("Line", main) if main == "Program" else ("Line", "Tests", main)
        sources = {f"{name}.java": (_LAUNCHER / f"{name}.java").read_bytes() for name in names}

        def build() -> dict[str, bytes]:
            require_start(self.tools.sandbox)
            classes, output = self.compile(sources, jars, system_jars)
            if classes is not None:
                return dict(classes)
            if jars and (absent := set(re.findall(r"package (\S+) does not exist", output))):
                raise UsageError(
                    f"The jars in assignment/lib/ lack {listing(sorted(absent))}. Use JUnit's "
                    "junit-platform-console-standalone jar, which has it all. Nothing was graded."
                )
            raise UsageError(
                f"{self._javac} cannot compile Fairdeal's launcher:\n"
                f"{shorten(output.strip(), 600)}\n"
                "Name a JDK of version 11 or later in JAVA_HOME. Nothing was graded."
            )

        key = (self.identity, sources, {name: len(it) for name, it in jars.items()}, system_jars)
        return remembered(self._cache / main, key, dict[str, bytes], build)
