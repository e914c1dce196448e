"""Read CSV as spreadsheets save it, and write it back in the same form."""

import codecs
import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

from grader.errors import UsageError
from grader.text import read_bytes_as_text

_SEPARATORS = ",;\t|"


@dataclass
class Table:
    rows: list[list[str]]
    separator: str = ","
    encoding: str = "utf-8-sig"  # Without a byte-order mark, Excel assumes a local code page.
    line_end: str = "\r\n"
    preamble: str = ""  # This is any byte-order mark, and Excel's "sep=;" line.
    quotes_all: bool = False
    path: Path | None = None

    def header_index(self, likely: re.Pattern[str]) -> int:
        """Find the header below any title: the first full row, preferably with a `likely` word."""
        filled = [sum(bool(cell.strip()) for cell in row) for row in self.rows]
        full = [at for at, cells in enumerate(filled) if cells >= min(2, max(filled)) > 0]
        worded = (
            at
            for at in full[:5]
            if any(likely.search(cell) and not re.search(r"[\d@:]", cell) for cell in self.rows[at])
        )
        return next(worded, full[0] if full else 0)

    @property
    def has_decimal_comma(self) -> bool:
        numbers = (re.fullmatch(r"\s*\d+([.,])\d{1,2}\s*", cell) for cell in chain(*self.rows))
        marks = Counter(number[1] for number in numbers if number)
        return marks[","] > marks["."] if marks else self.separator == ";"

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        quoting: Any = csv.QUOTE_ALL if self.quotes_all else csv.QUOTE_MINIMAL
        csv.writer(
            text, delimiter=self.separator, lineterminator=self.line_end, quoting=quoting
        ).writerows(self.rows)
        return (self.preamble + text.getvalue()).encode(self.encoding, "replace")


def read_table(path: Path) -> Table:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{path} is a workbook. Save it as CSV, and name that file.")
    encoding = read_bytes_as_text(data).encoding
    if data.startswith(codecs.BOM_UTF16_BE):  # It is written back in the same byte order.
        encoding = "utf_16_be"
    try:
        text = data.decode(encoding)
        preamble = re.match(r"\ufeff?(sep=(.)(\r\n?|\n))?", text)
        assert preamble is not None
        text = text[preamble.end() :]
        readings = {
            each: list(csv.reader(io.StringIO(text, newline=""), delimiter=each))
            for each in preamble[2] or _SEPARATORS
        }
    except (ValueError, csv.Error) as error:
        raise UsageError(f"Cannot read {path} as CSV ({error}). Save it again as CSV.") from None
    separator = max(readings, key=lambda each: _regularity(readings[each]))
    line_end = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\r\n"
    first_line = text.partition("\n")[0].rstrip()
    quotes_all = bool(re.fullmatch(rf'("[^"]*"{re.escape(separator)}?)+', first_line))
    return Table(readings[separator], separator, encoding, line_end, preamble[0], quotes_all, path)


def _regularity(rows: list[list[str]]) -> tuple[int, int]:
    """The right separator splits the most rows, header included, into the same number of cells."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((times, width) for width, times in widths.items()), default=(0, 0))


def simplified(cell: str) -> str:
    """The text without differences of case, spacing or character width."""
    return " ".join(unicodedata.normalize("NFKC", cell).split()).casefold()


def number_in(cell: str) -> Fraction | None:
    """Read a number with either decimal mark. 1,234 is ambiguous, so it gives None."""
    text = cell.strip().replace("\u2212", "-")
    is_number = re.fullmatch(r"[+-]?(\d+([.,]\d{1,2})?|[.,]\d{1,2})|\d+\.\d*0{3}", text)
    return Fraction(text.replace(",", ".")) if is_number else None


def escape_formula(text: str) -> str:
    """Keep a spreadsheet from running the text as a formula."""
    return f"'{text}" if re.match(r"\s*[=+\-@＝＋－＠]|[\t\r]", text) else text
