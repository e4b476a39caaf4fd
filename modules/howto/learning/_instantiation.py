"""DIGGER's Algorithm 1, with embeddings in place of the language model that ranks actions."""

from collections import Counter
from collections.abc import Mapping, Sequence

from modules.howto.learning._attributes import Attributes
from modules.howto.learning._names import Atom, spoken
from modules.services.vectors import EmbeddingCache

_STAND_INS, _MOST_RANKED, _MOST_OF_A_SCHEMA = 2, 240, 2
_SEEN_BONUS = 0.15
"""An action that somebody wrote down is likelier to make sense than one put together here."""


def instantiate(
    task: str,
    seen: Sequence[Atom],
    entities: Mapping[str, Sequence[str]],
    k: int,
    attributes: Attributes,
    vectors: EmbeddingCache,
) -> list[Atom]:
    """Each seen action, and each with one entity swapped for another of its type; the best k."""
    stand_ins = {
        kind: _ranked(names, vectors.likeness(task, [spoken(name) for name in names]))[:_STAND_INS]
        for kind, names in entities.items()
    }
    bonuses = dict.fromkeys(seen, _SEEN_BONUS)
    for head, own in seen:
        for index, entity in enumerate(own):
            for other in stand_ins.get(attributes.kind(entity), ()):
                if other not in own and len(bonuses) < _MOST_RANKED:
                    bonuses.setdefault(Atom(head, (*own[:index], other, *own[index + 1 :])), 0.0)
    cosines = vectors.likeness(task, [spoken(str(action)) for action in bonuses])
    scores = {a: cosine + bonuses[a] for a, cosine in zip(bonuses, cosines, strict=True)}
    counts: Counter[str] = Counter()
    for action in sorted(scores, key=lambda action: -scores[action]):
        counts[action.verb] += 1
        if counts[action.verb] > _MOST_OF_A_SCHEMA:
            scores[action] -= 2
    return sorted(scores, key=lambda action: -scores[action])[: max(k, 0)]


def _ranked(names: Sequence[str], scores: Sequence[float]) -> list[str]:
    return [name for _, name in sorted(zip(scores, names, strict=True), reverse=True)]
