"""Drawing sentences with their meanings from the grammar."""

import random
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from modules.dialogue.understanding.parser.tokens import CUES, MASK, tokens
from modules.dialogue.understanding.training.grammar import Grammar, Rule
from modules.protocols.meaning import Span, Term, check_types
from modules.protocols.operators import FRAME_KINDS, OPERATORS, WORDS
from modules.services.names.lexicon import lexicon
from verbalizer.english import plural

START = "utterance"
SENTENCES = ("question", "order", "statement")
_CHOICE = re.compile(r"<([^<>]*)>")
_PART = re.compile(r"\[([^\[\]]+)\]\(([\w=:]+)\)|\{(~?[\w.:]+)\}|([^\[\]{}]+)")
"""Marked words, a slot, or plain words."""
_DEEPEST = 9
_CUE_CHANCES = {"tour": 0.15, "step": 0.2, "asked": 0.2}


@dataclass(eq=False)
class Token:
    text: str


@dataclass(frozen=True)
class Stretch(Span):
    """A span that knows its tokens, so that it survives noise between and around them."""

    first: Token | None = None
    last: Token | None = None


@dataclass
class Example:
    tokens: list[Token] = field(default_factory=list)
    meaning: list[Term | Span] = field(default_factory=list)
    cues: frozenset[str] = frozenset()
    rules: list[Rule] = field(default_factory=list)

    @property
    def spans(self) -> list[Stretch]:
        terms = (term for top in self.meaning if isinstance(top, Term) for term in top.walk())
        return [arg for term in terms for arg in term.args if isinstance(arg, Stretch)]

    def outside_spans(self) -> list[Token]:
        at: dict[Token | None, int] = {token: n for n, token in enumerate(self.tokens)}
        inside = {n for span in self.spans for n in range(at[span.first], at[span.last] + 1)}
        return [token for n, token in enumerate(self.tokens) if n not in inside]


class _TooDeepError(Exception):
    pass


class Sampler:
    def __init__(
        self,
        grammar: Grammar,
        seed: int,
        *,
        held_out: bool = False,
        emphasis: Callable[[Rule], float] = lambda rule: 1.0,
    ) -> None:
        """With `held_out`, each sentence comes from a rule that training never sees."""
        self.random = random.Random(seed)
        self._rules: dict[str, tuple[list[Rule], list[float]]] = {}
        for category, rules in grammar.items():
            is_split = category in SENTENCES
            kept = [rule for rule in rules if not is_split or rule.is_held_out == held_out]
            weights = _balanced(kept, emphasis) if is_split else [rule.weight for rule in kept]
            self._rules[category] = kept, list(accumulate(weights))
        names = Path(__file__).with_name("place_names.txt").read_text(encoding="utf-8")
        self._places = [line for line in names.splitlines() if line and line[0] != "#"]
        self._things = sorted(name for name in lexicon().names if "thing" not in name)
        self._common_things = sorted(lexicon().uses)
        taught = Counter(
            w.text for rules in grammar.values() for r in rules for w in tokens(r.text)
        )
        named = {word for name in (*self._things, *self._places) for word in name.split()}
        self._rare_words = sorted(named - taught.keys())
        # A recogniser may give any word for a name, as in "white bored".
        self._odd_words = sorted(w for w, count in taught.items() if count == 1 and w.isalpha())

    def example(self, rule: Rule | None = None) -> Example:
        """Of this rule, or else of any utterance."""
        for _ in range(50):
            example = Example()
            try:
                example.meaning = self._expand(rule or self._choose(START), example, 0)
            except _TooDeepError:
                continue
            when = {cue for used in example.rules for cue in used.when}
            unless = {cue for used in example.rules for cue in used.unless}
            if when.isdisjoint(unless):
                drawn = {cue for cue in CUES if self.chance(_CUE_CHANCES.get(cue, 0.25))}
                example.cues = frozenset((drawn | when) - unless)
                return example
        raise ValueError("it never ends, or its cues contradict each other")

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _choose(self, category: str) -> Rule:
        if not (found := self._rules.get(category)) or not found[0]:
            raise ValueError(f"there is no category {category}")
        return self.random.choices(found[0], cum_weights=found[1])[0]

    def _expand(self, rule: Rule, example: Example, depth: int) -> list[Term | Span]:
        if depth > _DEEPEST:
            raise _TooDeepError
        example.rules.append(rule)
        text, start = rule.text, len(example.tokens)
        while _CHOICE.search(text):
            text = _CHOICE.sub(lambda choice: self.random.choice(choice[1].split("|")), text)
        bound = self._say(text, example, depth)
        names = {
            part.op[1:]
            for t in rule.meaning
            if isinstance(t, Term)
            for part in t.walk()
            if part.op[0] == "$"
        }
        named = {name for name, _ in bound} & names
        values = {f"${name}": [t for n, ts in bound if n == name for t in ts] for name in named}
        values["$*"] = [term for name, terms in bound if name not in named for term in terms]
        if rule.meaning and values["$*"] and names.isdisjoint({"*", "all"}):
            raise ValueError(f"{rule.origin}: the meaning leaves out {values['$*'][0]}")
        if "all" in names:
            values["$all"] = [_stretch(example.tokens[start:])]
        return _filled(rule.meaning, values) if rule.meaning else values["$*"]

    def _say(self, text: str, example: Example, depth: int) -> list[tuple[str, list[Term | Span]]]:
        """Adds the tokens, and gives what each slot and mark means under its variable's name."""
        bound: list[tuple[str, list[Term | Span]]] = []
        if _PART.sub("", text):
            raise ValueError(f"a bracket is wrong in: {text}")
        for marked, mark, slot, plain in _PART.findall(text):
            start = len(example.tokens)
            if plain:
                if plain.startswith("'s") and start:  # As in "{owner}'s".
                    plain = plain[2:]
                    example.tokens[-1].text += "" if example.tokens[-1].text == MASK else "'s"
                example.tokens += [Token(word.text) for word in tokens(plain)]
                continue
            if marked:
                variable, _, mark = mark.rpartition("=")
                op, *wrappers = mark.split(":")
                self._say(marked, example, depth)
                variable, terms = variable or op, [_leaf(op, _stretch(example.tokens[start:]))]
            else:
                name, *wrappers = slot.lstrip("~").split(":")
                variable, dot, form = name.partition(".")
                terms = self._fill(variable.rstrip("0123456789") + dot + form, example, depth)
            for wrapper in wrappers:
                terms = [Term(wrapper, tuple(terms))] if terms else []
            if not slot.startswith("~"):
                bound.append((variable, terms))
        return bound

    def _fill(self, category: str, example: Example, depth: int) -> list[Term | Span]:
        if not category.startswith("any."):
            return self._expand(self._choose(category), example, depth + 1)
        said = self._stock_words(category.removeprefix("any."))
        example.tokens += map(Token, said)
        return []

    def _stock_words(self, kind: str) -> list[str]:
        choose = self.random.choice
        if kind == "masked":
            return [MASK]
        if kind == "rare":
            return [choose(self._odd_words if self.chance(0.35) else self._rare_words)]
        thing = choose(self._common_things if self.chance(0.6) else self._things)
        text = {"thing": thing, "things": plural(thing), "place": choose(self._places)}.get(kind)
        if text is None:
            raise ValueError(f"there is no category any.{kind}")
        return [word.text for word in tokens(text)]


def check_example(example: Example, *, is_sentence: bool) -> None:
    for term in example.meaning:
        if isinstance(term, Term):
            check_types(term)
        if is_sentence and term.type not in FRAME_KINDS:
            raise ValueError(f"{term} is no frame")
    if is_sentence and not example.meaning:
        raise ValueError("it means nothing")


def _balanced(rules: list[Rule], emphasis: Callable[[Rule], float]) -> list[float]:
    """A frame with many wordings is drawn more often, but not in proportion."""
    heads = [next((t.op for t in rule.meaning if isinstance(t, Term)), "") for rule in rules]
    counts = Counter(heads)
    return [
        rule.weight * emphasis(rule) * counts[head] ** -0.2 * _variety(rule)
        for rule, head in zip(rules, heads, strict=True)
    ]


def _variety(rule: Rule) -> float:
    """A line with slots and choices stands for many sentences, and a short one is often said."""
    is_short = len(rule.text.split()) <= 6
    return min((2 if is_short else 1) + 0.3 * rule.text.count("{") + 0.15 * rule.text.count("|"), 4)


def _stretch(said: list[Token]) -> Stretch:
    if not said:
        raise ValueError("a span has no words")
    return Stretch(" ".join(token.text for token in said), first=said[0], last=said[-1])


def _leaf(op: str, span: Span) -> Term | Span:
    if op == WORDS:
        return span
    takes_words = op in OPERATORS and OPERATORS[op].required[:1] == (frozenset({WORDS}),)
    return Term(op, (span,) if takes_words else ())


def _filled(
    meaning: tuple[Term | Span, ...], values: dict[str, list[Term | Span]]
) -> list[Term | Span]:
    """A variable that is not bound is left out, and so is an `and` or `or` of one scope."""
    result: list[Term | Span] = []
    for term in meaning:
        if not isinstance(term, Term):
            raise ValueError("a span must be marked in the sentence")
        if term.op.startswith("$"):
            result += values.get(term.op, [])
            continue
        args = _filled(term.args, values)
        result += (
            args if term.op in ("and", "or") and len(args) < 2 else [Term(term.op, tuple(args))]
        )
    return result
