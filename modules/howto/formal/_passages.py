"""Finds the passage of a library that describes an action."""

import re
from collections.abc import Callable, Mapping, Sequence

from modules.howto.formal._words import GET, terms
from modules.services.vectors import Embed, EmbeddingCache

SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=\w)")
_DESCRIBES, _DESCRIBES_OWN = 0.5, 0.35
"""The least likeness of an action and a passage, and of one in the task's own procedure."""
_SHARED_WORDS = 0.3
"""What is added to the cosine if a passage has all of an action's words."""
_OTHER_VERB = 0.2
"""What is taken off if it lacks the verb. Passages of one domain all share their nouns."""
_NEARLY = 0.1
_ADJECTIVE = re.compile(r"\b(?:the|an?) \w+ed\b")
_VAGUE_VERBS = frozenset({GET, *terms("go walk drop take")})


class Passages:
    def __init__(self, embed: Embed) -> None:
        self._embed, self._known = embed, EmbeddingCache(embed)

    def matched(
        self,
        phrases: Mapping[int, str],
        rivals: Sequence[str],
        passages: Sequence[str],
        is_own: bool,
        may_pair: Callable[[int, str], bool],
    ) -> dict[int, str]:
        """The best pairs first, and each passage once. `rivals` are the domain's other actions."""
        if not phrases or not passages:
            return {}
        pairs = []
        likeness = self._likeness([*phrases.values(), *rivals], passages)
        for passage, scores in zip(passages, likeness, strict=True):
            # A passage that suits some other action much better is about that one.
            least = _DESCRIBES_OWN if is_own else max(_DESCRIBES, max(scores) - _NEARLY)
            pairs += [
                (-score, index, passage)
                for index, score in zip(phrases, scores, strict=False)
                if score >= least and may_pair(index, passage)
            ]
        chosen: dict[int, str] = {}
        for _, index, passage in sorted(pairs):
            if index not in chosen and passage not in chosen.values():
                chosen[index] = passage
        return chosen

    def _likeness(self, phrases: list[str], passages: Sequence[str]) -> list[list[float]]:
        """A passage's first sentence says what to do, so it counts as much as the whole."""
        leads = [SENTENCE_END.split(passage)[0] for passage in passages]
        wholes, firsts = self._known.of([*passages, *leads]).reshape(2, len(passages), -1)
        vectors, rows = self._embed(phrases), []
        for passage, lead, both in zip(passages, leads, wholes + firsts, strict=True):
            pairs = zip(phrases, vectors @ both / 2, strict=True)
            rows.append([_score(phrase, passage, lead, float(cosine)) for phrase, cosine in pairs])
        return rows


def _score(phrase: str, passage: str, lead: str, cosine: float) -> float:
    words = terms(phrase) or ("",)
    if words[0] in _VAGUE_VERBS and not {words[0], words[-1]} <= set(terms(lead)):
        return 0.0
    shared = set(words).intersection(terms(_ADJECTIVE.sub("", passage)))
    return (
        cosine
        + _SHARED_WORDS * len(shared) / len(set(words))
        - (0 if words[0] in shared else _OTHER_VERB)
    )
