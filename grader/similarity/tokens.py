"""Split source code into tokens, and set aside those that came from the template.

One pattern for each language does this, and not a parser, so that broken code is read like any
other. Pygments would do too, but it takes longer than all the rest of the comparison.
"""

import keyword
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar
from zlib import crc32

_T = TypeVar("_T")
_Form = tuple[int, ...]
_REST = r"""
    | (?P<string> "(?:\\.|[^"\\\n])*"? | '(?:\\.|[^'\\\n])*'? )
    | (?P<name> [^\W\d]\w* )
    | \d[\w.]* | [-+*/%<>=!&|]= | \+\+ | -- | -> | << | >> | && | \|\|
    | [^\s{};\\]  # Braces and semicolons are left out, because many are a matter of layout.
"""
_PYTHON = re.compile(
    r"""(?P<comment> \#[^\n]* | ^[ \t]*[rR]?(?P<doc>"{3}|'{3}).*?(?P=doc) )
    | (?P<text> (?P<quotes>"{3}|'{3}).*?(?P=quotes) )"""
    + _REST,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_C = re.compile(
    r"(?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z) )" + _REST, re.VERBOSE | re.DOTALL | re.MULTILINE
)
_C_KEYWORDS = """auto bool break case catch char class const continue default define delete do
    double else enum extern false float for goto if include int long namespace new nullptr operator
    private protected public return short signed sizeof static struct switch template this throw
    true try typedef typename union unsigned using virtual void while"""
_JAVA_KEYWORDS = """abstract boolean break byte case catch char class continue default do double
    else enum extends false final finally float for if implements import instanceof int interface
    long new null package private protected public record return short static super switch this
    throw throws true try var void while"""
_SYNTAXES = {
    "java": (_C, frozenset(_JAVA_KEYWORDS.split())),
    "python": (_PYTHON, frozenset(keyword.kwlist)),
    **dict.fromkeys(("c", "cpp"), (_C, frozenset(_C_KEYWORDS.split()))),
}
_NAME = 0
_LONGEST_PADDING = 8
_TEMPLATE_RUN = 16
_TEMPLATE_LINE = 3  # A shorter line, such as `else:`, is as likely to be the student's own.


class Source(NamedTuple):
    name: str
    language: str  # This is Pygments' name for it.
    text: str


class Token(NamedTuple):
    """Texts are kept as checksums, which unlike a string's hash are the same in every run."""

    text: int
    shape: int  # All names have one shape, and so do all strings.
    line: int  # Lines are counted from 0, and on through all of a submission's files.


def tokens_of(sources: Sequence[Source]) -> list[Token]:
    tokens, line = [], 0
    for source in sources:
        pattern, keywords = _SYNTAXES[source.language]
        position = 0
        for found in pattern.finditer(source.text):
            kind, text = found.lastgroup, found[0]
            if kind == "comment":
                continue
            line += source.text.count("\n", position, found.start())
            position = found.start()
            shape = checksum = crc32(text.strip("\"'").encode(errors="replace"))
            if kind in ("string", "text"):
                shape = _NAME + 1
            elif kind == "name" and text not in keywords:
                shape = _NAME
            tokens.append(Token(checksum, shape, line))
        line += source.text.count("\n", position) + 1
    return tokens


def runs(items: Sequence[_T], length: int) -> Iterator[tuple[_T, ...]]:
    """Every run of this many neighbours, in order."""
    return zip(*(items[start:] for start in range(length)), strict=False)


def shapes(tokens: Sequence[Token], length: int) -> list[int]:
    """A hash of each run that no renaming changes, but that tells `a = a + b` from `a = b + c`.

    A name stands for the distance back to its last use in the run.
    """
    last_use: dict[int, int] = {}
    distances = []
    for at, token in enumerate(tokens):
        distances.append(at - last_use.get(token.text, at) if token.shape == _NAME else 0)
        last_use[token.text] = at
    columns = (
        [back if back <= place else 0 for back in distances[place:]] for place in range(1, length)
    )
    masked = runs([token.shape for token in tokens], length)
    return list(map(hash, zip(masked, *columns, strict=False)))


def without_unused_variables(tokens: list[Token]) -> list[Token]:
    """Leave out lines like `spare = 0`, whose only name is on no other line. They pad a copy."""
    uses = Counter(token.text for token in tokens if token.shape == _NAME)
    kept = []
    for _, group in groupby(tokens, lambda token: token.line):
        line = list(group)
        names = [token.text for token in line if token.shape == _NAME]
        is_unused = len(set(names)) == 1 and uses[names[0]] == len(names)
        if not (is_unused and len(line) <= _LONGEST_PADDING):
            kept += line
    return kept


def _lines(tokens: Sequence[Token]) -> Iterator[tuple[int, _Form, _Form]]:
    """Each line's number, its texts, and the form that it keeps when its names are changed."""
    for number, group in groupby(tokens, lambda token: token.line):
        line = list(group)
        texts = tuple(token.text for token in line)
        if len(line) >= _TEMPLATE_LINE:
            form = (texts.index(it.text) if it.shape == _NAME else it.text for it in line)
            yield number, texts, tuple(form)


class Provided:
    """The code that every student was given."""

    def __init__(self, sources: Sequence[Source]) -> None:
        tokens = tokens_of(sources)
        self._forms = {texts: form for _, texts, form in _lines(tokens)}
        self._shapes = set(shapes(tokens, _TEMPLATE_RUN))
        self.texts = {line.strip() for source in sources for line in source.text.split("\n")}

    def own_tokens(self, sources: Sequence[Source]) -> list[Token]:
        """Leave out the provided lines, and longer passages even if renamed or laid out anew."""
        tokens = tokens_of(sources)
        lines = self._provided_lines(tokens) if self._forms else set()
        given: set[int] = set()
        for at, shape in enumerate(shapes(tokens, _TEMPLATE_RUN) if self._shapes else ()):
            if shape in self._shapes:
                given.update(range(at, at + _TEMPLATE_RUN))
        return [
            each for at, each in enumerate(tokens) if at not in given and each.line not in lines
        ]

    def _provided_lines(self, tokens: list[Token]) -> set[int]:
        """A provided line that is gone is taken to be the first that differs only in its names."""
        lines = list(_lines(tokens))
        present = {texts for _, texts, _ in lines}
        gone = Counter(form for texts, form in self._forms.items() if texts not in present)
        provided = set()
        for number, texts, form in lines:
            if texts in self._forms:
                provided.add(number)
            elif gone[form]:
                gone[form] -= 1
                provided.add(number)
        return provided
