"""Action models, learned from sequences of ground actions and their entities' attributes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from modules.howto.learning._attributes import KINDS, PHYSICAL, Attributes
from modules.howto.learning._names import Atom, participle

Trace = Sequence[Atom]
"""The actions of one procedure, in order."""

_MAKES = frozenset("make create build assemble form construct craft dig drill draw brew".split())
_FETCHES = frozenset(
    """get fetch grab take pick-up pickup find gather collect buy purchase obtain acquire borrow
    rent retrieve look-for search-for""".split()
)
_PLACES = frozenset(
    "put place add pour insert load move transfer store lay set drop plant hang return".split()
)


def supplied(action: Atom) -> tuple[str, ...]:
    """What is at hand after the action, and need not be before."""
    if action.verb in _FETCHES:
        return action.entities
    return action.entities[:1] if action.verb in _MAKES else ()


def made(action: Atom) -> tuple[str, ...]:
    return supplied(action) if action.verb in _MAKES else ()


def pending(action: Atom) -> Atom:
    """The fact that this action is still to be done."""
    return Atom(f"needs-{action.head}", action.entities[:1])


@dataclass
class Schema:
    name: str
    types: tuple[str, ...]
    preconditions: list[str] = field(default_factory=list)
    effects: list[str] = field(default_factory=list)
    predicates: list[Atom] = field(default_factory=list)

    def require(self, fact: Atom, *, holds: bool = True) -> None:
        self._add(self.preconditions, fact, holds)

    def cause(self, fact: Atom, *, holds: bool = True) -> None:
        self._add(self.effects, fact, holds)

    def _add(self, literals: list[str], fact: Atom, holds: bool) -> None:
        if (literal := str(fact) if holds else f"(not {fact})") not in literals:
            literals.append(literal)
            self.predicates.append(fact)


def learn_schemata(
    actions: Iterable[Atom], evidence: Sequence[Trace], attributes: Attributes
) -> dict[str, Schema]:
    """A schema for each head among `actions`, with the order that `evidence` agrees on."""
    uses: dict[str, list[Atom]] = {}
    for action in actions:
        own = uses.setdefault(action.head, [])
        if not own or len(own[0].entities) == len(action.entities):
            own.append(action)
    schemata = {head: _schema(own, attributes) for head, own in uses.items()}
    lifted = [_lifted(own[0]) for own in uses.values()]
    for earlier, later in _orders(evidence):
        for first in (action for action in lifted if action.verb == earlier and action.entities):
            for second in (action for action in lifted if action.verb == later):
                for parameter in second.entities[len(supplied(second)) :]:
                    fact = pending(Atom(first.head, (parameter,)))
                    schemata[second.head].require(fact, holds=False)
    return schemata


def _lifted(action: Atom) -> Atom:
    return Atom(action.head, tuple(f"?x{index + 1}" for index in range(len(action.entities))))


def _schema(uses: Sequence[Atom], attributes: Attributes) -> Schema:
    action = _lifted(uses[0])
    columns = list(zip(*(use.entities for use in uses), strict=True))
    kinds = [{attributes.kind(entity) for entity in column} for column in columns]
    schema = Schema(action.head, tuple(map(_common_type, kinds)))
    for index, parameter in enumerate(action.entities):
        if parameter in supplied(action):
            schema.cause(Atom("at-hand", (parameter,)))
        else:
            schema.require(Atom("at-hand", (parameter,)))
        is_last = index > 0 and index == len(columns) - 1
        if is_last and action.verb in _PLACES and kinds[index] <= {"container", "place"}:
            schema.cause(Atom("located", (action.entities[0], parameter)))
        elif index and (
            kinds[index] == {"tool"} or _is_for(action.verb, columns[index], attributes)
        ):
            schema.cause(Atom("used-on", (parameter, action.entities[0])))
    if action.entities:
        schema.cause(Atom(f"is-{participle(action.verb)}", action.entities[:1]))
    schema.cause(pending(action), holds=False)
    return schema


def _is_for(verb: str, entities: Iterable[str], attributes: Attributes) -> bool:
    purpose = f"usedfor {verb.removesuffix('e')}"
    return all(any(fact.startswith(purpose) for fact in attributes.of(e)) for e in entities)


def _common_type(kinds: set[str]) -> str:
    if len(kinds) == 1:
        return min(kinds)
    return "physical" if kinds <= {*PHYSICAL} else "entity"


def _orders(evidence: Sequence[Trace]) -> list[tuple[str, str]]:
    """Pairs of verbs that, where they meet on one entity, are never in the other order."""
    seen: Counter[tuple[str, str]] = Counter()
    for trace in evidence:
        for first, second in combinations(trace, 2):
            if first.verb != second.verb and {*first.entities[:1]} & {*second.entities}:
                seen[first.verb, second.verb] += 1
    after: dict[str, set[str]] = {}
    orders = []
    for (earlier, later), _ in seen.most_common():
        # Procedures may agree in pairs and still form a circle, which no plan could follow.
        if (later, earlier) not in seen and earlier not in after.get(later, ()):
            orders.append((earlier, later))
            following = {later, *after.get(later, ())}
            for verb in [earlier, *(verb for verb in after if earlier in after[verb])]:
                after.setdefault(verb, set()).update(following)
    return orders


def typed_lists(entities: Iterable[str], attributes: Attributes) -> dict[str, list[str]]:
    names = sorted(set(entities))
    lists = {kind: [name for name in names if attributes.kind(name) == kind] for kind in KINDS}
    return {kind: own for kind, own in lists.items() if own}
