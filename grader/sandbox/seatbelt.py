"""Confine a process on macOS, with Seatbelt. All is denied, except what Landlock allows on Linux.

The last rule that matches wins, and every path must be resolved. Paths go in as parameters, so
that no character in one can change a rule. `launch.seatbelt_trial` decides whether this counts.
"""

import os
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

from .readable import SYSTEM_FILES

# "/System" as a whole would include /System/Volumes/Data, which holds the users' files.
_MACOS_FILES = (
    "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/Library/Apple",
    "/Library/Fonts", "/private/var/db/dyld", "/private/var/db/timezone", "/private/var/select",
    "/usr/share/icu", "/opt/homebrew/Cellar", "/opt/homebrew/lib", "/usr/local/Cellar",
)  # fmt: skip
# "deny default" leaves process-info open, and that would show other processes' environments.
_ALWAYS = """
(version 1)
(deny default)
(deny process-info* nvram* iokit-get-properties)
(allow file-read* (literal "/"))
(allow file-read* file-write-data (literal "/dev/null"))
(allow signal process-info* (target same-sandbox))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax") (sysctl-name "kern.hostname") (sysctl-name "kern.maxfilesperproc")
  (sysctl-name "kern.secure_kernel") (sysctl-name "kern.usrstack64") (sysctl-name "kern.version")
  (sysctl-name "sysctl.proc_cputype") (sysctl-name-prefix "kern.sysv.sem"))
"""
# As on Linux, any file's size and times can be seen. Resolving a path needs that.
_METADATA = "(allow file-read-metadata)"
# New processes inherit the profile. `multiprocessing` needs the semaphores.
_FOR_PROCESSES = "(allow process-fork process-exec ipc-posix-sem)"
# A check reads the working directory with the grader's rights, so it must hold no link or pipe.
_NO_LINKS = "(deny file-write-create (vnode-type SYMLINK) (vnode-type FIFO))\n(deny file-link)"
# These two commands change a file through a descriptor that was opened only for reading.
_NO_HIDDEN_WRITES = "(deny system-fcntl (fcntl-command 80 110))"
_READ = "file-read* file-map-executable"


class Profile(NamedTuple):
    text: str
    parameters: dict[str, str]


def profile_for(config: dict[str, Any]) -> Profile:
    """`config` is an `Interpreter`'s, with the `secrets`."""
    interpreter = [f"{sys.base_prefix}/{part}" for part in ("lib", "Python", "Resources")]
    folders = [*SYSTEM_FILES, *_MACOS_FILES, *interpreter, *config["path"], *config["readable"]]
    rules = [(path, f"allow {_READ}") for path in _resolved(folders)]
    rules += [(path, f"deny {_READ}") for path in _resolved(config["secrets"])]
    # An inner folder must come last: a venv may lie in the assignment, and the assignment in /usr.
    rules.sort(key=lambda rule: len(rule[0]))
    rules.append((os.path.realpath(config["folder"]), f"allow {_READ} file-write*"))
    lines = [f'({rule} (subpath (param "PATH_{at}")))' for at, (_, rule) in enumerate(rules)]
    lines += [_METADATA, _NO_LINKS, _NO_HIDDEN_WRITES]
    lines += [_FOR_PROCESSES] if config["may_start_processes"] else []
    parameters = {f"PATH_{at}": path for at, (path, _) in enumerate(rules)}
    return Profile(_ALWAYS.lstrip() + "\n".join(lines), parameters)


def _resolved(paths: Iterable[str]) -> list[str]:
    return sorted({os.path.realpath(path) for path in paths if os.path.exists(path)})


def enter(library: str, profile: Profile) -> None:
    """Confine this process for good. Raises OSError."""
    import ctypes

    words = [os.fsencode(word) for pair in profile.parameters.items() for word in pair]
    parameters, error = (ctypes.c_char_p * (len(words) + 1))(*words, None), ctypes.c_char_p()
    start = ctypes.CDLL(library).sandbox_init_with_parameters
    if start(profile.text.encode(), ctypes.c_uint64(0), parameters, ctypes.byref(error)):
        raise OSError(f"Seatbelt refused the profile: {os.fsdecode(error.value or b'')}")
