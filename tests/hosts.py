"""Run a command as a less capable Linux would, on x86-64: `python hosts.py HOST COMMAND...`.

It only puts itself and the command under a seccomp filter.
"""

import ctypes
import errno
import platform
import struct
import subprocess
import sys

HOSTS = ["gradescope", "wsl2"] if (sys.platform, platform.machine()) == ("linux", "x86_64") else []
LOAD, IF_EQUAL, IF_ABOVE, IF_BIT, RETURN = 0x20, 0x15, 0x25, 0x45, 0x06
SECCOMP, SETPGID, NEW_LISTENER, LAST_CALL_OF_4_14 = 317, 109, 8, 332
ALLOW, REFUSE = 0x7FFF0000, 0x50000
# Each filter is a list of (code, jump if true, jump if false, value), with its flags.
FILTERS = {
    # Linux 4.14 has no Landlock, none of the later calls, and no listener.
    "gradescope": ([
        (LOAD, 0, 0, 0),
        (IF_ABOVE, 0, 1, LAST_CALL_OF_4_14), (RETURN, 0, 0, REFUSE | errno.ENOSYS),
        (IF_EQUAL, 0, 3, SECCOMP), (LOAD, 0, 0, 24),
        (IF_BIT, 0, 1, NEW_LISTENER), (RETURN, 0, 0, REFUSE | errno.EINVAL),
        (RETURN, 0, 0, ALLOW),
    ], 0),
    # With mirrored networking, WSL2 holds the only listener that a process can have.
    "wsl2": ([(RETURN, 0, 0, ALLOW)], NEW_LISTENER),
    # No sandbox can start where a process may not have a group of its own.
    "broken": ([
        (LOAD, 0, 0, 0),
        (IF_EQUAL, 0, 1, SETPGID), (RETURN, 0, 0, REFUSE | errno.EPERM),
        (RETURN, 0, 0, ALLOW),
    ], 0),
}  # fmt: skip


def as_host(name):
    return [sys.executable, __file__, name]


if __name__ == "__main__":
    rules, flags = FILTERS[sys.argv[1]]
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    libc, header = ctypes.CDLL(None), struct.pack("HP", len(rules), ctypes.addressof(program))
    libc.prctl(38, 1, 0, 0, 0)  # A filter needs PR_SET_NO_NEW_PRIVS.
    assert libc.syscall(SECCOMP, 1, flags, header) >= 0
    sys.exit(subprocess.call(sys.argv[2:]))
