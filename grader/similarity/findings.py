"""Decide which pairs stand out from the rest of the class."""

from collections import Counter
from statistics import median
from typing import NamedTuple

from .ranking import CHANCE_WEIGHT, Pair, Ranking, connected

_LOWEST_THRESHOLD, _HIGHEST_THRESHOLD = 0.3, 0.5
_FEWEST_FOR_A_SPREAD = 20
_MOST_LISTED = 100


class Findings(NamedTuple):
    closest: list[float]  # Each submission has the score of its closest match here.
    threshold: float
    is_short: bool  # Even an exact copy of a typical submission would score under 0.5.
    is_crowded: bool  # Over a third of a sizeable class has a match that reaches the threshold.
    standing_out: list[Pair]
    listed: list[Pair]
    clusters: list[list[int]]  # Each has three works or more. The largest comes first.


def findings_of(ranking: Ranking) -> Findings:
    best = {at: pair.score for pair in ranking.pairs[::-1] for at in (pair.first, pair.second)}
    closest = [best.get(at, 0) for at in ranking.weights]
    typical = median(closest) if len(closest) >= _FEWEST_FOR_A_SPREAD else 0
    threshold = round(min(max(1.5 * typical, _LOWEST_THRESHOLD), _HIGHEST_THRESHOLD), 2)
    standing_out = [pair for pair in ranking.pairs if pair.score >= threshold]
    is_short = bool(closest) and median(ranking.weights.values()) < CHANCE_WEIGHT
    above = sum(score >= threshold for score in closest)
    is_crowded = len(closest) >= _FEWEST_FOR_A_SPREAD and 3 * above > len(closest)
    listed = []
    appearances: Counter[int] = Counter()
    for pair in standing_out:  # The many pairs within one cluster must not push out all others.
        if min(appearances[pair.first], appearances[pair.second]) < 2:
            listed.append(pair)
            appearances.update((pair.first, pair.second))
    few = max(5, len(closest) // 20)
    listed = listed[: min(few, _MOST_LISTED) if is_short or is_crowded else _MOST_LISTED]
    linked = listed if is_short else standing_out
    groups = connected((pair.first, pair.second) for pair in linked)
    clusters = sorted((sorted(each) for each in groups if len(each) > 2), key=len, reverse=True)
    return Findings(closest, threshold, is_short, is_crowded, standing_out, listed, clusters)
