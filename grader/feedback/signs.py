"""Say what was seen, for the person who has to confirm a pass. None of it accuses the student."""

from collections.abc import Iterable

from grader.model.evidence import Sign, SignKind

_MOST = 5
_SENTENCES: dict[SignKind, str] = {
    "fails apart": "It passes beside the student's code, but not apart from it.",
    "accepts anything": "An object that it compared also agrees with unrelated values.",
    "own object": "An object of the student's own did the comparing, unlike in the reference.",
    "replaced": "`{}` was replaced while it ran.",
    "shadowed": "The student's code gives `{}` a meaning of its own, and the check uses that name.",
    "control": "A check that must fail was not seen to fail in the same process.",
    "frames": "The student's code looked at its caller, or searched the process's objects.",
    "tracing": "The student's code set a tracing function.",
    "read": "The student's code read {}, which belongs to the checks.",
    "framework": "The student's code names `{}`, with which it could reach the test framework.",
    "internals": "The student's code names `{}`, which is a private part of the grader.",
}


def describe_signs(signs: Iterable[Sign]) -> list[str]:
    sentences = (_SENTENCES[sign.kind].format(sign.subject) for sign in sorted(signs))
    return list(dict.fromkeys(sentences))[:_MOST]
