"""The part of `Language` that needs only a syntax tree."""

from collections.abc import Collection, Iterable, Sequence

from grader.languages.protocol import Mutant
from grader.model.evidence import CheckEvidence, Offence
from grader.model.submission import Files
from grader.text import decode, read_bytes_as_text

from .forbid import find_offences
from .mutants import mutants_of
from .syntax import functions_in, parse, text_of, tokens_of


class CompiledLanguage:
    suffixes: tuple[str, ...]

    def is_source(self, file: str) -> bool:
        return file.endswith(self.suffixes)

    def read_source(self, file: str, data: bytes) -> tuple[bytes, str | None]:
        encoding = read_bytes_as_text(data).encoding
        return decode(data).encode(errors="replace"), None if encoding == "utf_8" else encoding

    def is_same_code(self, one: bytes, other: bytes) -> bool:
        file = f"any{self.suffixes[-1]}"
        return one == other or tokens_of(parse(file, one)) == tokens_of(parse(file, other))

    def find_forbidden(
        self, files: Files, forbidden: Collection[str], checks: Sequence[CheckEvidence]
    ) -> list[Offence]:
        used = {
            part
            for check in checks
            for _, name in check.reached.definitions
            for part in name.split(".")
        }
        programs = {program for check in checks for program in check.reached.programs}
        return find_offences(files, forbidden, used, programs)

    def functions_in(self, file: str, source: bytes) -> Iterable[tuple[str, str, str]]:
        for name, node in functions_in(file, source):
            yield name, text_of(node), text_of(node.child_by_field_name("body"))[1:-1]

    def mutants(self, file: str, source: bytes, stub: bytes) -> Iterable[Mutant]:
        return mutants_of(file, source, stub)
