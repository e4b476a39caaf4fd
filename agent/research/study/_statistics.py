"""Comparing ratings within participants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean

import numpy as np

MOST_FOR_EXACT = 13
"""Differences. With more, as in scipy, p is from the normal approximation."""


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    pairs: int
    """Participants who rated both."""
    equal: int = 0
    """Of those, how many rated them the same. Wilcoxon's test leaves them out."""
    difference: float | None = None
    """The mean of the first less the second."""
    statistic: float | None = None
    p: float | None = None
    holm: float | None = None


def compare(ratings: Mapping[str, Mapping[str, int]], first: str, second: str) -> Comparison:
    """The two-sided Wilcoxon signed-rank test. `ratings` is by condition, then by participant."""
    ours, theirs = ratings[first], ratings[second]
    differences = [score - theirs[id] for id, score in ours.items() if id in theirs]
    if not differences:
        return Comparison(first, second, 0)
    result = Comparison(first, second, len(differences), differences.count(0), fmean(differences))
    if not any(differences):
        return replace(result, p=1.0)
    statistic, p = _signed_rank([difference for difference in differences if difference])
    return replace(result, statistic=statistic, p=p)


def _signed_rank(differences: list[int]) -> tuple[float, float]:
    """Left to itself, scipy counts zeros when it decides to approximate, and then finds four
    differences among fourteen pairs significant. Its own exact test with ties takes seconds."""
    from scipy import stats

    test = stats.wilcoxon(differences, method="asymptotic")
    if len(differences) == 1:
        return float(test.statistic), 1.0
    if len(differences) <= MOST_FOR_EXACT:
        ranks = np.sign(differences) * stats.rankdata(np.abs(differences))
        exact = stats.permutation_test([ranks], np.sum, permutation_type="samples", vectorized=True)
        return float(test.statistic), float(exact.pvalue)
    return float(test.statistic), float(test.pvalue)


def compare_all(ratings: Mapping[str, Mapping[str, int]]) -> list[Comparison]:
    """Every pair of conditions. Holm's correction is over those that could be tested."""
    tests = [compare(ratings, *pair) for pair in combinations(ratings, 2)]
    corrected = iter(holm([test.p for test in tests if test.p is not None]))
    return [test if test.p is None else replace(test, holm=next(corrected)) for test in tests]


def holm(values: Sequence[float]) -> list[float]:
    corrected, highest = list(values), 0.0
    for rank, index in enumerate(sorted(range(len(values)), key=values.__getitem__)):
        highest = corrected[index] = max(highest, min(1.0, (len(values) - rank) * values[index]))
    return corrected
