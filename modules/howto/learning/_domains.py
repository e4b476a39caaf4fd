"""Groups titles into domains: PCA, then k-means with the k that has the best silhouette."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

from modules.howto.learning._names import words
from modules.howto.learning._rules import FILLERS
from modules.services.vectors import EmbeddingCache

_COMPONENTS, _MOST_DOMAINS, _SIZES_TRIED, _MOST_SCORED = 16, 60, 12, 1500


def cluster(titles: Sequence[str], vectors: EmbeddingCache) -> list[str]:
    """For each title, the name of its domain, made of the words most common there."""
    groups = _groups(vectors.of(titles)) if len(titles) >= 4 else [0] * len(titles)
    names: dict[int, str] = {}
    for group in dict.fromkeys(groups):
        members = [title for title, own in zip(titles, groups, strict=True) if own == group]
        counts = Counter(word for title in members for word in keywords(title))
        name = "-".join(word for word, _ in counts.most_common(2)) or "domain"
        names[group] = f"{name}-{len(names) + 1}" if name in names.values() else name
    return [names[group] for group in groups]


def keywords(title: str) -> list[str]:
    unspecific = {"how", "do", "i", "can", *FILLERS}
    return [word for word in words(title) if word not in unspecific and not word.isdigit()]


def _groups(vectors: Any) -> list[int]:
    import numpy as np
    from scipy.cluster.vq import kmeans2
    from scipy.spatial.distance import cdist

    centred = vectors.astype(float) - vectors.mean(0)
    points = centred @ np.linalg.svd(centred, full_matrices=False)[2][:_COMPONENTS].T
    most = min(len(np.unique(points.round(5), axis=0)), max(len(points) // 4, 2), _MOST_DOMAINS)
    scored = slice(None, None, len(points) // _MOST_SCORED + 1)
    distances = cdist(points[scored], points[scored])
    best, best_score = np.zeros(len(points), int), 0.0
    for k in np.unique(np.geomspace(2, most, _SIZES_TRIED).round()) if most > 1 else ():
        for seed in range(3):
            with warnings.catch_warnings(action="ignore"):  # About clusters that stay empty.
                groups = kmeans2(points, int(k), minit="++", seed=seed)[1]
            if (score := _silhouette(distances, groups[scored])) > best_score:
                best, best_score = groups, score
    return [int(group) for group in best]


def _silhouette(distances: Any, groups: Any) -> float:
    import numpy as np

    members = groups[:, None] == np.unique(groups)
    if members.shape[1] < 2:
        return 0.0
    sums, sizes = distances @ members, members.sum(0)
    peers = members @ sizes - 1
    within = sums[members] / np.maximum(peers, 1)
    between = np.where(members, np.inf, sums / sizes).min(1)
    widths = (between - within) / np.maximum(np.maximum(within, between), 1e-9)
    return float(np.where(peers > 0, widths, 0).mean())
