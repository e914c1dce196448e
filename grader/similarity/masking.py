"""Mark the names and ids in a line of code, so that "Hide names" can hide them."""

import html
import re
import unicodedata
from collections.abc import Iterable
from itertools import product

from markupsafe import Markup, escape

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_PART = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])|\d+")  # Of `byMiraQuell2`, say.
_SPAN = re.compile(r'<span class="(\w)">([^<]*)</span>|([^<]+)')
_STRING, _OF_THE_LANGUAGE = "s", ("k", "b")  # The classes that highlighted lines have.
_SEAM = '</span><span class="s">'
_STRING_GOES_ON = re.compile(rf'<span class="s">[^<]*(?:{_SEAM}[^<]*)+')
_SHORTEST_IN_CODE = 3  # A shorter name or id, such as "Li" or "7", is hidden only in a string.
_MOST_PARTS = 4
_MASK = Markup('<span class="named">{}</span><span class="unnamed">▒▒▒</span>')


def _plain(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(each for each in letters if not unicodedata.combining(each))


class Names:
    def __init__(self, names: Iterable[str]) -> None:
        """Each part of a name is known, and so are the ways to run it together, such as mquell."""
        self._known: set[str] = set()
        for name in names:
            written = _plain(name.partition("@")[0])
            parts = _WORD.findall(re.sub("['’]", "", written))
            words = [*parts, *_WORD.findall(written)]
            self._known.update(word for word in words if len(word) > 1 or len(parts) == 1)
            if len(parts) > 1:
                for order in (parts, parts[::-1]):
                    self._known |= {"".join(order), order[0] + order[-1], order[0][:1] + order[-1]}
        # Scripts such as Chinese and Thai have no spaces that set a name apart.
        self._unspaced = [word for word in self._known if len(word) > 1 and min(word) >= "\u0900"]

    def _is_a_name(self, word: str, shortest: int) -> bool:
        forms = map(_plain, (word, *_PART.findall(word)))
        if any(len(form) >= shortest and form in self._known for form in forms):
            return True
        return not word.isascii() and any(name in _plain(word) for name in self._unspaced)

    def _masked(self, text: str, shortest: int) -> Markup:
        pieces = re.split(f"({_WORD.pattern})", html.unescape(text))
        places = range(1, len(pieces), 2)  # The words lie between the other pieces.
        hidden = {at for at in places if self._is_a_name(pieces[at], shortest)}
        # A platform may have run a name together, as in "quellmira" or "OBrien".
        words = [_plain(pieces[at]) for at in places]
        for length, start in product(range(2, _MOST_PARTS + 1), range(len(words))):
            run = words[start : start + length]
            joined = ("".join(run[turn:] + run[:turn]) for turn in range(length))
            if len(run) == length and any(it in self._known and not it.isdigit() for it in joined):
                hidden.update(places[start : start + length])
        return Markup("").join(
            _MASK.format(piece) if at in hidden else escape(piece)
            for at, piece in enumerate(pieces)
        )

    def mask(self, line: str) -> Markup:
        """`line` is HTML, from `highlighted_lines`."""

        def span(found: re.Match[str]) -> str:
            kind, text = found[1], found[2] or found[3] or ""
            if kind in _OF_THE_LANGUAGE:
                return found[0]
            masked = self._masked(text, 1 if kind == _STRING else _SHORTEST_IN_CODE)
            return f'<span class="{kind}">{masked}</span>' if kind else masked

        # The highlighter splits a string at each quote, which may be in the middle of a name.
        whole = _STRING_GOES_ON.sub(lambda found: found[0].replace(_SEAM, ""), line)
        return Markup(_SPAN.sub(span, whole))
