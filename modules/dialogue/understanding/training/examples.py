"""Sampled sentences, roughened like recognised speech and typing, as the network gets them."""

from dataclasses import dataclass

from modules.dialogue.understanding.parser.tokens import MASK
from modules.dialogue.understanding.parser.transitions import Pointer, with_spans
from modules.dialogue.understanding.training.sampling import SENTENCES, Sampler, Stretch, Token
from modules.protocols.meaning import Frames, Span, Term

_SIGNS, _ARTICLES = frozenset("?,.;!"), frozenset({"the", "a", "an"})
_FILLERS = ("uh", "um", "er", "like", "erm")
_MAY_BE_A_NAME = frozenset(
    "office kitchen hallway corridor hall lab entrance lobby library reception exit".split()
)
_SOUND_ALIKE = {
    "where": ("were", "wear"),
    "were": ("where", "we're"),
    "there": ("their",),
    "see": ("sea",),
    "to": ("too",),
    "too": ("to",),
    "which": ("witch",),
    "than": ("then",),
    "was": ("is", "were"),
    "in": ("on", "and"),
    "a": ("the",),
    "the": ("a", "de"),
    "you": ("u",),
    "tour": ("tor", "two are"),
    "it's": ("its",),
}


@dataclass(frozen=True)
class Labelled:
    words: list[str]
    cues: frozenset[str]
    frames: Frames
    """Their spans are pointers."""
    rules: tuple[str, ...]
    """The text of each rule that made a sentence of it."""


def draw(sampler: Sampler) -> Labelled:
    example = sampler.example()
    frames = tuple(frame for frame in example.meaning if isinstance(frame, Term))
    ends = {token for span in example.spans for token in (span.first, span.last)}
    said = _roughened(example.tokens, ends, sampler) or [Token("um")]
    index: dict[Token | None, int] = {token: number for number, token in enumerate(said)}

    def pointer(_: str, span: Span) -> Span:
        assert isinstance(span, Stretch)
        return Pointer("", first=index[span.first], last=index[span.last])

    words = [token.text for token in said]
    rules = tuple(rule.text for rule in example.rules if rule.category in SENTENCES)
    return Labelled(words, example.cues, tuple(with_spans(f, pointer) for f in frames), rules)


def _roughened(tokens: list[Token], ends: set[Token | None], sampler: Sampler) -> list[Token]:
    """The tokens in `ends` bound a span, and stay."""
    chance, choose = sampler.chance, sampler.random.choice
    dropped = {*(_SIGNS if chance(0.55) else ()), *(_ARTICLES if chance(0.07) else ())}
    has_apostrophes, said = chance(0.8), []
    for token in tokens:
        text = token.text if has_apostrophes else token.text.replace("'", "")
        if text in dropped and token not in ends:
            continue
        if text in _MAY_BE_A_NAME and chance(0.3):
            text = MASK
        elif len(tokens) > 3 and text in _SOUND_ALIKE and chance(0.02):
            text = choose(_SOUND_ALIKE[text])
        elif len(tokens) > 3 and len(text) > 4 and text.isalpha() and chance(0.012):
            at = sampler.random.randrange(1, len(text) - 1)
            text = text[:at] + choose(("", text[at] * 2, choose("aeiou"))) + text[at + 1 :]
        if len(tokens) > 4 and token not in ends and chance(0.012):
            said.append(Token(choose((text, *_FILLERS)) if text != MASK else "um"))
        token.text = text
        said.append(token)
    if said and said[-1].text not in _SIGNS and chance(0.35):
        said.append(Token(choose("??..!")))
    return said
