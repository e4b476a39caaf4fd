"""Telling the robot's own voice, as its microphone hears it, from a person's."""

from collections.abc import Sequence

from rapidfuzz.fuzz import ratio

from modules.driving import says_stop
from modules.protocols.speech import Hypothesis
from modules.services.names.words import plain_words

_STOP_WORDS = frozenset({"stop", "quiet", "enough", "silence", "shush"})
_POLITE = frozenset({"please", "be", "thats", "ok", "okay", "now", "talking", "it"})
_QUESTION_WORDS = frozenset(
    {"did", "do", "was", "were", "is", "are", "what", "where", "when", "which", "how", "and"}
)


def is_echo(heard: str, own_sentences: Sequence[str]) -> bool:
    """Whether it is the last few sentences, or most of the last one."""
    said, own = plain_words(heard), [plain_words(sentence) for sentence in own_sentences]
    if not said or not own:
        return False
    everything = [word for sentence in own for word in sentence]
    if said[0] in _QUESTION_WORDS and said[0] not in everything:
        return False
    shortest = max(1, round(0.6 * len(own[-1])))
    endings = (everything[-length:] for length in range(shortest, len(everything) + 1))
    return any(ratio(" ".join(said), " ".join(text)) >= 82 for text in (*endings, *own))


def asks_to_stop(hypotheses: Sequence[Hypothesis], own_sentences: Sequence[str]) -> bool:
    """A stop word that the robot has not said itself, or nothing but such a word."""
    own = {word for sentence in own_sentences for word in plain_words(sentence)}
    own |= {word.removesuffix("s") for word in own}
    for rank, hypothesis in enumerate(hypotheses):
        said = set(plain_words(hypothesis.text))
        is_bare = said <= _STOP_WORDS | _POLITE
        if said & _STOP_WORDS and (is_bare or (rank == 0 and said & _STOP_WORDS - own)):
            return True
    return False


def has_other_voice(hypotheses: Sequence[Hypothesis], own_sentences: Sequence[str]) -> bool:
    """Whether someone spoke over the robot: a stop word, or words that are none of its own."""
    readings = (each.text for each in hypotheses if not is_echo(each.text, own_sentences))
    if asks_to_stop(hypotheses, own_sentences) or any(map(says_stop, readings)):
        return True
    own = {word for sentence in own_sentences for word in plain_words(sentence)}
    said = plain_words(hypotheses[0].text) if hypotheses else []
    others = [word for word in said if not any(ratio(word, mine) >= 85 for mine in own)]
    # The recogniser gets one word of the robot's own sentence wrong now and then.
    return len(others) >= 2 or 0 < len(said) <= 2 * len(others)
