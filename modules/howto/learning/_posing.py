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
from modules.howto.learning._vectors import Vectors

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
    vectors: Vectors,
) -> tuple[str, str]:
    """`names` are the domain's and the problem's. `same_goal` is the library's way to the goal.

    Without a plan, the task is that of the most similar procedure.
    """
    plan = plan or with_one_arity(next(iter(similar), []))
    closing = _closing(goal, same_goal, vectors)
    if closing and all(action.verb != closing.verb for action in plan):
        plan = [*plan, with_one_arity([*plan, closing])[-1]]
    used = dict.fromkeys(entity for action in plan for entity in action.entities)
    suppliers = _suppliers(plan, similar)
    actions = [*plan, *with_one_arity([*plan, *suppliers])[len(plan) :]]
    schemata = learn_schemata(actions, evidence, attributes)
    fitting = [a for a in actions if len(a.entities) == len(schemata[a.head].types)]

    entities = dict.fromkeys([*used, *(e for action in actions for e in action.entities)])
    lacking = {entity for action in actions for entity in _awaited(action, attributes)}
    duties = list(dict.fromkeys(pending(action) for action in fitting if action in plan))
    initial = [*(Atom("at-hand", (name,)) for name in entities if name not in lacking), *duties]

    if goal.head in {atom.head for schema in schemata.values() for atom in schema.predicates}:
        goal = Atom(f"goal-{goal.head}", goal.entities)
    if closing := _closing(goal, plan, vectors):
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
    # What one of these procedures starts with is not a thing that must be made or fetched.
    for trace in similar:
        known: set[str] = set()
        for action in trace:
            known.update(supplied(action))
            wanted -= {*action.entities} - known
    found = []
    for action in (action for trace in similar for action in trace):
        for entity in (name for name in supplied(action) if name in wanted):
            wanted.remove(entity)
            found.append(action if made(action) else Atom(action.head, (entity,)))
    return found


def _closing(goal: Atom, plan: Trace, vectors: Vectors) -> Atom | None:
    """The action that reaches the goal. There is none if the plan is about something else."""
    named = {word for entity in goal.entities for word in spoken(entity).split()}

    def names_goal(action: Atom) -> bool:
        return any(named.intersection(spoken(entity).split()) for entity in action.entities)

    for action in reversed(plan):
        if participle(action.verb) == goal.head and (names_goal(action) or not named):
            return action
    cosines = vectors.likeness(spoken(str(goal)), [spoken(str(action)) for action in plan])
    is_on_topic = any(map(names_goal, plan)) or max(cosines, default=0) >= _ON_TOPIC
    return plan[-1] if is_on_topic else None
