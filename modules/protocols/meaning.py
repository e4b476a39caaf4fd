"""What an utterance means: a list of frames, each a typed tree whose leaves are spans of it.

`(where (has (thing "desk")) (not (has (thing "computer"))))` is one frame, written as text.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from modules.protocols.operators import FRAME_KINDS, OPERATORS, WORDS

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[()]|[^\s()"]+')
_DEEPEST = 12


@dataclass(frozen=True)
class Span:
    text: str
    """As it was said."""
    places: tuple[str, ...] = ()
    """Of a name, the ids of the locations that it may mean."""
    is_exact: bool = False
    """It is a place's whole name, or sounds like it, rather than a part or a synonym."""

    type = WORDS

    def __str__(self) -> str:
        return json.dumps(self.text, ensure_ascii=False)


@dataclass(frozen=True)
class Term:
    """An operator with its arguments. A frame is a term whose type is a kind of frame."""

    op: str
    args: tuple["Term | Span", ...] = ()

    def __str__(self) -> str:
        return f"({' '.join([self.op, *map(str, self.args)])})" if self.args else self.op

    @property
    def type(self) -> str:
        return OPERATORS[self.op].type

    @property
    def span(self) -> Span:
        """Its own words. An operator that has any has them first."""
        span = self.args[0]
        assert isinstance(span, Span), self.op
        return span

    @property
    def terms(self) -> list["Term"]:
        """The arguments but for its words."""
        return [arg for arg in self.args if isinstance(arg, Term)]

    def parts(self, *types: str) -> list["Term"]:
        """The arguments of these types."""
        return [term for term in self.terms if term.type in types]

    def part(self, *ops: str) -> "Term | None":
        """The first argument with one of these operators."""
        return next((term for term in self.terms if term.op in ops), None)

    def walk(self) -> Iterator["Term"]:
        """Itself and all terms below it."""
        yield self
        for term in self.terms:
            yield from term.walk()


Frames = tuple[Term, ...]


def check_types(term: Term) -> None:
    """Raises ValueError unless every operator has the arguments that it takes."""
    if (operator := OPERATORS.get(term.op)) is None:
        raise ValueError(f"there is no operator {term.op}")
    for part in term.terms:
        check_types(part)
    extra = len(term.args) - len(operator.required)
    wanted = [*operator.required, *[operator.optional] * extra]
    if extra < 0 or any(
        arg.type not in types for arg, types in zip(term.args, wanted, strict=True)
    ):
        raise ValueError(f"the arguments do not fit in {term}")


def read_terms(text: str) -> list[Term | Span]:
    """The reverse of `str`, for any number of terms. It checks no types."""
    stack: list[list[Term | Span]] = [[]]
    for token in _TOKEN.findall(text):
        if token == "(" and len(stack) < _DEEPEST:
            stack.append([])
        elif token == ")" and len(stack) > 1 and stack[-1] and isinstance(stack[-1][0], Term):
            head, *args = stack.pop()
            assert isinstance(head, Term)
            stack[-1].append(Term(head.op, tuple(args)))
        elif token in "()":
            raise ValueError(f"the brackets are wrong in {text}")
        else:
            stack[-1].append(Span(json.loads(token)) if token[0] == '"' else Term(token))
    if len(stack) > 1:
        raise ValueError(f"a bracket is not closed in {text}")
    return stack[0]


def read_frames(text: str) -> Frames:
    frames = []
    for term in read_terms(text):
        if isinstance(term, Term):
            check_types(term)
        if not isinstance(term, Term) or term.type not in FRAME_KINDS:
            raise ValueError(f"{term} is no frame")
        frames.append(term)
    return tuple(frames)


def to_json(term: Term) -> list[Any]:
    """The operator and then its arguments, as a store holds them."""
    return [term.op, *(to_json(a) if isinstance(a, Term) else _span_json(a) for a in term.args)]


def from_json(stored: Sequence[Any]) -> Term:
    op, *args = stored
    return Term(op, tuple(_span(a) if isinstance(a, dict) else from_json(a) for a in args))


def _span_json(span: Span) -> dict[str, Any]:
    return {"text": span.text, "places": list(span.places), "is_exact": span.is_exact}


def _span(stored: dict[str, Any]) -> Span:
    return Span(stored["text"], tuple(stored["places"]), stored["is_exact"])
