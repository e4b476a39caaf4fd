"""A meaning as a sequence of decoder actions, and which actions the types allow next.

An action is an operator, CLOSE, or a pointer to the first or last word of a span.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from modules.protocols.meaning import Frames, Span, Term
from modules.protocols.operators import FRAME_KINDS, OPERATORS, WORDS

CLOSE = 0
SLOTS = 6
_FIRST_WORD, _LAST_WORD = 4, 5
_MOST_FRAMES, _MOST_ARGUMENTS, _DEEPEST = 3, 8, 7
_IN_ORDER = ("move",)
"""The operators whose optional arguments cannot change places."""


@dataclass(frozen=True)
class Pointer(Span):
    """A span as the indexes of its first and last word."""

    first: int = 0
    last: int = 0


@dataclass(frozen=True)
class State:
    """The terms that are still open, the outermost first. That one holds the frames."""

    open: tuple[Term, ...] = (Term(""),)
    first_word: int | None = None
    is_done: bool = False

    @property
    def frames(self) -> Frames:
        return tuple(self.open[0].terms)

    @property
    def wanted(self) -> tuple[frozenset[str], bool]:
        """The types that may come next, and whether the open term may close instead."""
        op, count = self.open[-1].op, len(self.open[-1].args)
        if not op:
            return FRAME_KINDS if count < _MOST_FRAMES else frozenset(), count > 0
        operator = OPERATORS[op]
        if count < len(operator.required):
            return operator.required[count], False
        is_full = count >= _MOST_ARGUMENTS or len(self.open) > _DEEPEST
        return frozenset() if is_full else operator.optional, True

    @property
    def wants_word(self) -> bool:
        return WORDS in self.wanted[0]

    @property
    def slot(self) -> int:
        if self.wants_word:
            return _FIRST_WORD if self.first_word is None else _LAST_WORD
        return min(len(self.open[-1].args), _FIRST_WORD - 1)

    def _with(self, arg: Term | Span, open: tuple[Term, ...]) -> "State":
        """A term that can take nothing more closes by itself."""
        term = replace(open[-1], args=(*open[-1].args, arg))
        state = State((*open[:-1], term))
        return state._with(term, open[:-1]) if _is_complete(term) else state

    def then_word(self, index: int) -> "State":
        if self.first_word is None:
            return replace(self, first_word=index)
        return self._with(Pointer("", first=self.first_word, last=index), self.open)

    def then_operator(self, op: str) -> "State":
        term = Term(op)
        return self._with(term, self.open) if _is_complete(term) else State((*self.open, term))

    def then_close(self) -> "State":
        if len(self.open) == 1:
            return replace(self, is_done=True)
        return self._with(self.open[-1], self.open[:-1])


def _is_complete(term: Term) -> bool:
    operator = OPERATORS.get(term.op)
    return bool(operator and not operator.optional and len(term.args) == len(operator.required))


class Actions:
    """The numbers of one trained parser's actions. Words come after the operators."""

    def __init__(self, operators: Sequence[str]) -> None:
        self.names = ("", *operators)
        self.number = {name: number for number, name in enumerate(self.names)}
        self._allowed: dict[tuple[frozenset[str], bool], list[int]] = {}

    def __len__(self) -> int:
        return len(self.names)

    def allowed(self, state: State, words: int) -> Sequence[int]:
        if state.wants_word:
            return range(len(self) + (state.first_word or 0), len(self) + words)
        if (wanted := state.wanted) not in self._allowed:
            fitting = [self.number[n] for n in self.names[1:] if OPERATORS[n].type in wanted[0]]
            self._allowed[wanted] = [CLOSE, *fitting] if wanted[1] else fitting
        return self._allowed[wanted]

    def apply(self, state: State, action: int) -> State:
        if action >= len(self):
            return state.then_word(action - len(self))
        return state.then_operator(self.names[action]) if action else state.then_close()

    def of(self, frames: Frames) -> list[int]:
        return [*(action for frame in frames for action in self._of(canonical(frame))), CLOSE]

    def _of(self, arg: Term | Span) -> list[int]:
        if isinstance(arg, Span):
            assert isinstance(arg, Pointer)
            return [len(self) + arg.first, len(self) + arg.last]
        actions = [self.number[arg.op], *(action for a in arg.args for action in self._of(a))]
        return [*actions, CLOSE] if OPERATORS[arg.op].optional else actions


def canonical(term: Term) -> Term:
    """One form for equal meanings: no needless `and`, and optional arguments as they were said."""
    operator = OPERATORS[term.op]
    args = [canonical(arg) if isinstance(arg, Term) else arg for arg in term.args]
    fixed = 0 if term.op in ("and", "or", "not", "has", "either") else len(operator.required)
    free: list[Term | Span] = []
    for arg in args[fixed:]:
        joins = "or" if term.op == "or" else "and"
        is_needless = isinstance(arg, Term) and arg.op == joins
        free += arg.args if isinstance(arg, Term) and is_needless else [arg]
    if term.op not in _IN_ORDER:
        free.sort(key=_place_in_sentence)
    return Term(term.op, (*args[:fixed], *free))


def _place_in_sentence(arg: Term | Span) -> tuple[int, str]:
    """What has no words of its own comes first."""
    assert isinstance(arg, Term)
    return min((pointer.first for pointer in pointers(arg)), default=-1), arg.op


def pointers(term: Term) -> list[Pointer]:
    return [arg for part in term.walk() for arg in part.args if isinstance(arg, Pointer)]


def with_spans(term: Term, make: Callable[[str, Span], Span]) -> Term:
    """`make` gets each span with its operator."""
    args = (with_spans(a, make) if isinstance(a, Term) else make(term.op, a) for a in term.args)
    return Term(term.op, tuple(args))
