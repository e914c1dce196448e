"""A seccomp filter that lists what ordinary Python needs and refuses every other system call.

So there are no sockets, new processes, signals to others, tracing, links or changes of
mode, and a call that a later kernel adds is refused too. Two more forms of the filter let a process
start others, which inherit it. With a listener, `family` decides on each fork and each signal.
Without one, forks are allowed, and so are signals to the process ids that its own may have.
"""

import ctypes
import errno
import os
import struct
from functools import cache, partial
from pathlib import Path
from typing import Literal

from . import libc

# name:number on x86-64:number on arm64
_ALLOWED = """
    read:0:63 write:1:64 readv:19:65 writev:20:66 pread64:17:67 pwrite64:18:68 open:2:-
    openat:257:56 close:3:57 close_range:436:436 lseek:8:62 stat:4:- fstat:5:80 lstat:6:-
    newfstatat:262:79 statx:332:291 statfs:137:43 fstatfs:138:44 access:21:- faccessat:269:48
    faccessat2:439:439 readlink:89:- readlinkat:267:78 getdents:78:- getdents64:217:61
    getcwd:79:17 chdir:80:49 fchdir:81:50 mkdir:83:- mkdirat:258:34 rmdir:84:- unlink:87:-
    unlinkat:263:35 rename:82:- renameat:264:38 renameat2:316:276 ftruncate:77:46 fsync:74:82
    fdatasync:75:83 flock:73:32 umask:95:166 dup:32:23 dup2:33:- dup3:292:24 pipe:22:-
    pipe2:293:59 sendfile:40:71 fadvise64:221:223 getxattr:191:8 lgetxattr:192:9
    fgetxattr:193:10 listxattr:194:11 llistxattr:195:12 flistxattr:196:13 mmap:9:222
    munmap:11:215 mremap:25:216 mprotect:10:226 madvise:28:233 msync:26:227 brk:12:214
    mbind:237:235 get_mempolicy:239:236 membarrier:324:283 futex:202:98 set_robust_list:273:99
    set_tid_address:218:96 rseq:334:293 sched_yield:24:124 sched_getaffinity:204:123
    getcpu:309:168 exit:60:93 exit_group:231:94 wait4:61:260 waitid:247:95
    restart_syscall:219:128 rt_sigaction:13:134 rt_sigprocmask:14:135 rt_sigreturn:15:139
    rt_sigsuspend:130:133 rt_sigpending:127:136 rt_sigtimedwait:128:137 sigaltstack:131:132
    pause:34:- alarm:37:- setitimer:38:103 getitimer:36:102 nanosleep:35:101
    clock_nanosleep:230:115 clock_gettime:228:113 clock_getres:229:114 gettimeofday:96:169
    time:201:- times:100:153 getrusage:98:165 getrlimit:97:163 getrandom:318:278 uname:63:160
    sysinfo:99:179 getpid:39:172 getppid:110:173 gettid:186:178 getuid:102:174 geteuid:107:175
    getgid:104:176 getegid:108:177 getgroups:115:158 getpgrp:111:- poll:7:- ppoll:271:73
    select:23:- pselect6:270:72 epoll_create1:291:20 epoll_ctl:233:21 epoll_wait:232:-
    epoll_pwait:281:22 eventfd2:290:19 sendto:44:206 recvfrom:45:207 shutdown:48:210
    getsockname:51:204 getpeername:52:205 getsockopt:55:209
"""
_INSPECTED = """
    clone:56:220 clone3:435:435 fcntl:72:25 ioctl:16:29 prlimit64:302:261 socketpair:53:199
    truncate:76:45 kill:62:129 tgkill:234:131
"""
_FOR_FAMILIES = """
    fork:57:- vfork:58:- execve:59:221 arch_prctl:158:- getpgid:121:155 getsid:124:156
    sendmsg:46:211 recvmsg:47:212 getresuid:118:148 getresgid:120:150 setpgid:109:154 setsid:112:157
    chmod:90:- fchmod:91:52 fchmodat:268:53 seccomp:317:277 fallocate:285:47
"""
_KNOWN = _ALLOWED + _INSPECTED + _FOR_FAMILIES
# For each machine: its column in the tables above, and the kernel's code for it.
_MACHINES = {"x86_64": (1, 0xC000003E), "aarch64": (2, 0xC00000B7)}

_LOAD, _IF_EQUAL, _IF_ABOVE, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x25, 0x45, 0x06
_ALLOW, _ASK, _ERRNO, _KILL = 0x7FFF0000, 0x7FC00000, 0x00050000, 0x80000000
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
# Each child replaces these with its process id, and with the last ids that it may signal.
_OWN_PID, _LAST_PID, _LAST_WRAPPED_PID = 0x7EADBEEF, 0x7EADBEF0, 0x7EADBEF1
_RESERVED_PIDS = 300  # When process ids run out, the kernel goes on from here.
_PID_WINDOW = 8192
_CLONE_OUTSIDE = 0x7E028000  # The flags for a new namespace, and CLONE_PARENT.
_CLONE_THREAD, _SIGKILL = 0x10000, 9
_STREAM_TYPES = (1, 1 | os.O_CLOEXEC, 1 | os.O_CLOEXEC | os.O_NONBLOCK)
# Duplicating, flags and locks. Not F_SETOWN, which aims signals at another process.
_FCNTL_COMMANDS = (0, 1, 2, 3, 4, 5, 6, 7, 1030)
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_IOCTL_COMMANDS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
_SET_FILTER, _NEW_LISTENER = 1, 8

Forks = Literal["refused", "with a listener", "without a listener"]


def _instruction(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


def _refuse(number: int = errno.EPERM) -> bytes:
    return _instruction(_RETURN, _ERRNO | number)


def _only(argument: int, *accepted: int, test: int = _IF_EQUAL, error: int = errno.EPERM) -> bytes:
    tests = (_instruction(test, value, len(accepted) - at) for at, value in enumerate(accepted))
    load = _instruction(_LOAD, _ARGUMENTS + 8 * argument)
    return load + b"".join(tests) + _refuse(error) + _instruction(_RETURN, _ALLOW)


def _never(argument: int, refused: int) -> bytes:
    load = _instruction(_LOAD, _ARGUMENTS + 8 * argument)
    return load + _instruction(_IF_EQUAL, refused, 0, 1) + _refuse()


@cache
def _numbers(table: str) -> dict[str, int]:
    column = _MACHINES[os.uname().machine][0]
    rows = (row.split(":") for row in table.split())
    return {row[0]: int(row[column]) for row in rows if row[column] != "-"}


def name_of(number: int) -> str:
    return next(name for name, each in _numbers(_KNOWN).items() if each == number)


def _search(ranges: list[tuple[int, bytes]]) -> bytes:
    """A binary search. A plain list would take the kernel a millisecond longer to install."""
    if len(ranges) == 1:
        return ranges[0][1]
    middle = len(ranges) // 2
    below = _search(ranges[:middle])
    test = _instruction(_IF_ABOVE, ranges[middle][0] - 1, len(below) // 8)
    return test + below + _search(ranges[middle:])


def _signal_to_own_family(signal_argument: int) -> bytes:
    """A process that it starts gets one of the next ids. So may a stranger, but no older one."""
    allow, refuse = _instruction(_RETURN, _ALLOW), _refuse()
    to_itself = _never(signal_argument, _SIGKILL) + allow
    program = _instruction(_LOAD, _ARGUMENTS) + _instruction(
        _IF_EQUAL, _OWN_PID, 0, len(to_itself) // 8
    )
    program += to_itself
    # The test is unsigned, so the first one also refuses -1 and every group.
    for bound, action in (
        (_LAST_PID, refuse),
        (_OWN_PID, allow),
        (_LAST_WRAPPED_PID, refuse),
        (_RESERVED_PIDS - 1, allow),
    ):
        program += _instruction(_IF_ABOVE, bound, 0, 1) + action
    return program + refuse


def _for_families(has_listener: bool) -> dict[str, bytes]:
    ask, allow = _instruction(_RETURN, _ASK), _instruction(_RETURN, _ALLOW)
    start = ask if has_listener else allow
    stays_inside = _instruction(_LOAD, _ARGUMENTS) + _instruction(_IF_ANY_BIT, _CLONE_OUTSIDE, 0, 1)
    return {
        **dict.fromkeys(_numbers(_FOR_FAMILIES), allow),
        **dict.fromkeys(("fork", "vfork"), start),
        "clone": stays_inside
        + _refuse()
        + _instruction(_IF_ANY_BIT, _CLONE_THREAD, 1)
        + start
        + allow,
        "kill": ask if has_listener else _signal_to_own_family(1),
        "tgkill": ask if has_listener else _signal_to_own_family(2),
        # These report success and do nothing, so that ordinary programs go on working.
        **dict.fromkeys(("setpgid", "setsid", "chmod", "fchmod", "fchmodat"), _refuse(0)),
        "seccomp": _refuse(),
        "fallocate": _refuse(errno.EOPNOTSUPP),  # It could fill the disk. libc then writes instead.
    }


def _program(may_truncate: bool, forks: Forks) -> bytes:
    rules = {
        **dict.fromkeys(_numbers(_ALLOWED), _instruction(_RETURN, _ALLOW)),
        "clone": _only(0, _CLONE_THREAD, test=_IF_ANY_BIT),
        "clone3": _refuse(errno.ENOSYS),  # Its flags are hidden. libc then uses clone.
        "prlimit64": _only(0, 0),
        "socketpair": _only(1, *_STREAM_TYPES),  # asyncio needs it. Datagrams could get out.
        "truncate": _instruction(_RETURN, _ALLOW) if may_truncate else _refuse(),
        "fcntl": _only(1, *_FCNTL_COMMANDS),
        "ioctl": _only(1, *_IOCTL_COMMANDS, error=errno.ENOTTY),
        # SIGKILL is refused, so that a process that dies of it was surely killed from outside.
        "kill": _never(1, _SIGKILL) + _only(0, _OWN_PID),
        "tgkill": _never(2, _SIGKILL) + _only(0, _OWN_PID),
    }
    if forks != "refused":
        rules.update(_for_families(has_listener=forks == "with a listener"))
    actions = {at: rules[name] for name, at in _numbers(_KNOWN).items() if name in rules}
    ranges: list[tuple[int, bytes]] = []
    for number in range(max(actions) + 2):
        action = actions.get(number, _refuse())
        if not ranges or ranges[-1][1] != action:
            ranges.append((number, action))
    return (
        _instruction(_LOAD, _ARCHITECTURE)
        + _instruction(_IF_EQUAL, _MACHINES[os.uname().machine][1], 1)
        + _instruction(_RETURN, _KILL)
        + _instruction(_LOAD, _NUMBER)
        + _search(ranges)
    )


def _install(program: bytes, flags: int, most_pids: int) -> int:
    last = os.getpid() + _PID_WINDOW
    wrapped = _RESERVED_PIDS + last - most_pids if last > most_pids else 0
    for mark, pid in ((_OWN_PID, os.getpid()), (_LAST_PID, last), (_LAST_WRAPPED_PID, wrapped)):
        program = program.replace(struct.pack("I", mark), struct.pack("I", pid))
    buffer = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(buffer))
    return libc.call("syscall", _numbers(_KNOWN)["seccomp"], _SET_FILTER, flags, header)


def prepare(may_truncate: bool, forks: Forks) -> list[libc.Step]:
    """The step that puts a process under the filter, or none on a machine that we do not know.

    With a listener, the step gives the descriptor that a `Family` listens on.
    """
    if os.uname().machine not in _MACHINES or struct.calcsize("P") != 8:
        return []
    flags = _NEW_LISTENER if forks == "with a listener" else 0
    return [partial(_install, _program(may_truncate, forks), flags, _most_pids())]


def _most_pids() -> int:
    try:
        return int(Path("/proc/sys/kernel/pid_max").read_text())
    except OSError:
        return 1 << 22  # No kernel allows more.
