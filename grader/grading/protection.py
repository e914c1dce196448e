"""Put what the sandbox's probe found into words."""

from typing import Any

from grader.model.result import Protection

# Before this version, Landlock lets a process empty any file that its user may write.
_TRUNCATION_GUARDED = 3
_SIGNALS_GUARDED = 6


def describe_protection(found: dict[str, Any]) -> Protection:
    if found.get("seatbelt"):
        return Protection("partial", gaps=["leave a confined process running"], seatbelt=True)
    landlock, seccomp = found.get("landlock", 0), found.get("seccomp", False)
    unprivileged = found.get("unprivileged", False)
    gaps = []
    if not landlock and unprivileged:
        gaps.append("use any file that is open to all users, which may include the answers")
    elif not landlock:
        gaps.append("read and change your files, including the answers")
    elif landlock < _TRUNCATION_GUARDED and not unprivileged:
        gaps.append("empty your files")
    if not seccomp:
        gaps.append("use the network and start or signal other processes")
    elif not found.get("listener"):
        gaps.append("exceed the limit on processes for a moment")
        if landlock < _SIGNALS_GUARDED:
            gaps.append("signal a newer process of the same user, such as another student's check")
    level: Any = "partial" if landlock or seccomp or unprivileged else "limits only"
    return Protection(level if gaps else "full", landlock, seccomp, unprivileged, gaps)
