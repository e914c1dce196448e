"""Read the messages of gcc, clang and the linker. Only their text is common to all of them."""

import re
from dataclasses import dataclass, field

from grader.model.limits import Place

_LOCATION = re.compile(r"^(?:In file included from |\s+from )?(?:\./)?([^:\n]+):(\d+)[:,]")
_MESSAGE = re.compile(r"^[^|]*?: (?:fatal )?(error|warning): (.*?)(?: \[-[^\]]*\])?$")
_LINKER = re.compile(r"(undefined reference to|multiple definition of) ['`].*?'")
_CONTEXT = re.compile(
    r"^In file included|^\s+from |^\S.*: (In |At |in function)|required (from|by)"
)


@dataclass
class Diagnostic:
    is_error: bool
    message: str
    # Where it is, and then where the code that led there is, as for a template.
    places: list[Place] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    @property
    def file(self) -> str:
        return self.places[0].file if self.places else ""


def read_diagnostics(output: str) -> list[Diagnostic]:
    found: list[Diagnostic] = []
    context: list[str] = []
    for line in output.splitlines():
        linker, message = _LINKER.search(line), _MESSAGE.match(line)
        if linker or message:
            is_error = bool(linker or (message and message[1] == "error"))
            text = linker[0] if linker else message[2] if message else ""
            leading_here = [each for each in context if "included" not in each]
            found.append(
                Diagnostic(is_error, text, _places([line, *leading_here]), [*context, line])
            )
            context = []
        elif _CONTEXT.search(line) or context or not found:
            context.append(line)
        else:
            found[-1].lines.append(line)
            found[-1].places += (
                _places([line]) if re.search("requested here|expansion of", line) else []
            )
    return found


def _places(lines: list[str]) -> list[Place]:
    # The linker may put its own name before the place.
    matches = (_LOCATION.match(re.sub(r"^\S*ld(\.\w+)?: ", "", line)) for line in lines)
    return [Place(match[1], int(match[2]), "") for match in matches if match]
