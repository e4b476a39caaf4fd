"""The planning task in which a proposed plan is judged."""

from collections.abc import Sequence

from modules.howto.learning._action_models import (
    Trace,
    learn_schemata,
    made,
    pending,
    supplied,
    typed_lists,
)
from modules.howto.learning._attributes import Attributes
from modules.howto.learning._names import Atom, participle, spoken, with_one_arity
from modules.howto.learning._pddl import domain_text, problem_text
from modules.services.vectors import EmbeddingCache

_TAKES = ("take", "pick-up", "pickup", "collect", "gather")
_ON_TOPIC = 0.35
"""The cosine from which an action is about the goal."""


def pose(
    names: tuple[str, str],
    goal: Atom,
    plan: Trace,
    similar: Sequence[Trace],
    same_goal: Trace,
    evidence: Sequence[Trace],
    attributes: Attributes,
    vectors: EmbeddingCache,
) -> tuple[str, str]:
    """`names` are the domain's and the problem's. `same_goal` is the library's way to the goal.

    Without a plan, the task is that of the most similar procedure.
    """
    plan = plan or with_one_arity(next(iter(similar), []))
    closing = _naming(goal, plan)
    if same_goal and not closing:
        ending = _naming(goal, same_goal) or same_goal[-1]
        closing = next((action for action in reversed(plan) if action.verb == ending.verb), None)
        if not closing:
            closing = with_one_arity([*plan, ending])[-1]
            plan = [*plan, closing]
    elif not closing and _is_about(goal, plan, vectors):
        closing = plan[-1]
    used = dict.fromkeys(entity for action in plan for entity in action.entities)
    suppliers = _suppliers(plan, similar)
    actions = [*plan, *with_one_arity([*plan, *suppliers])[len(plan) :]]
    schemata = learn_schemata(actions, evidence, attributes)
    fitting = [a for a in actions if len(a.entities) == len(schemata[a.head].types)]

    entities = dict.fromkeys([*used, *(e for action in actions for e in action.entities)])
    lacking = {entity for action in actions for entity in _awaited(action, attributes)}
    lacking -= _there_at_first(similar) | _taken_again(plan)
    duties = list(dict.fromkeys(pending(action) for action in fitting if action in plan))
    initial = [*(Atom("at-hand", (name,)) for name in entities if name not in lacking), *duties]

    if goal.head in {atom.head for schema in schemata.values() for atom in schema.predicates}:
        goal = Atom(f"goal-{goal.head}", goal.entities)
    if closing:
        schemata[closing.head].cause(goal)
    constants = typed_lists(goal.entities, attributes)
    objects = typed_lists(entities.keys() - goal.entities, attributes)
    goals = [str(goal), *(f"(not {duty})" for duty in duties)]
    return (
        domain_text(names[0], schemata.values(), constants, [goal, *initial]),
        problem_text(names[1], names[0], objects, initial, goals),
    )


def _awaited(action: Atom, attributes: Attributes) -> list[str]:
    """In "take the mug from the shelf" and "get the mug and the tea", the shelf was there."""
    first, others = supplied(action)[:1], supplied(action)[1:]
    return [*first, *(name for name in others if attributes.kind(name) in ("tool", "material"))]


def _suppliers(plan: Trace, similar: Sequence[Trace]) -> list[Atom]:
    """The library's actions that make or fetch what the plan uses and never supplies."""
    wanted = {entity for action in plan for entity in action.entities}
    wanted -= {entity for action in plan for entity in supplied(action)}
    wanted -= _there_at_first(similar)
    found = []
    for action in (action for trace in similar for action in trace):
        for entity in (name for name in supplied(action) if name in wanted):
            wanted.remove(entity)
            found.append(action if made(action) else Atom(action.head, (entity,)))
    return found


def _there_at_first(traces: Sequence[Trace]) -> set[str]:
    """What one of them uses before any of its steps supplies it."""
    found: set[str] = set()
    for trace in traces:
        known: set[str] = set()
        for action in trace:
            known.update(supplied(action))
            found |= {*action.entities} - known
    return found


def _taken_again(plan: Trace) -> set[str]:
    """A thing that was used may be taken away, or put down and picked up."""
    taken = {name for action in plan if action.verb in _TAKES for name in action.entities}
    return taken & _there_at_first([plan])


def _naming(goal: Atom, plan: Trace) -> Atom | None:
    """The last action that does just what the goal says."""
    for action in reversed(plan):
        if participle(action.verb) == goal.head and (_shares(goal, action) or not goal.entities):
            return action
    return None


def _is_about(goal: Atom, plan: Trace, vectors: EmbeddingCache) -> bool:
    texts = [spoken(str(action)) for action in plan]
    cosines = vectors.likeness(spoken(str(goal)), [*texts, ", ".join(texts)])
    return bool(plan) and (any(_shares(goal, a) for a in plan) or max(cosines) >= _ON_TOPIC)


def _shares(goal: Atom, action: Atom) -> bool:
    named = {word for entity in goal.entities for word in spoken(entity).split()}
    return any(named.intersection(spoken(entity).split()) for entity in action.entities)
