"""similar.html: one file that needs no network."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

import jinja2

from grader.reports.html import environment

from .findings import Findings
from .masking import Names
from .passages import side_by_side
from .ranking import Work
from .tokens import Provided

_BARS = 20


def similar_html(
    title: str,
    works: Sequence[Work],
    provided: Provided,
    findings: Findings,
    notices: Mapping[str, list[str]],
    names: Names,
) -> bytes:
    pages = environment()
    assert pages.loader is not None
    ours = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    page = pages.overlay(loader=jinja2.ChoiceLoader([ours, pages.loader])).get_template(
        "similar.html"
    )
    heights = Counter(min(int(score * _BARS), _BARS - 1) for score in findings.closest)
    # A stand-in name tells the order of appearance on the page, and nothing about the class list.
    shown = [at for pair in findings.listed for at in (pair.first, pair.second)]
    shown += [at for cluster in findings.clusters for at in cluster]
    return page.render(
        findings._asdict(),
        title=title,
        mask=names.mask,
        works=works,
        typical=median(findings.closest or [0]),
        bars=[heights[bar] for bar in range(_BARS)],
        numbers={at: number for number, at in enumerate(dict.fromkeys(shown), 1)},
        sides=lambda pair: side_by_side(works[pair.first], works[pair.second], provided),
        notices={heading: lines for heading, lines in notices.items() if lines},
    ).encode()
