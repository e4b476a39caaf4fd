"""What DIGGER's training stage knows of a library. Each part is worked out when it is asked for."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from modules.howto.learning._action_models import Trace, learn_schemata, made, typed_lists
from modules.howto.learning._attributes import PHYSICAL, Attributes, listed_kind
from modules.howto.learning._domains import cluster, keywords
from modules.howto.learning._extractor import Extractor
from modules.howto.learning._instantiation import instantiate
from modules.howto.learning._memo import digest, remembered
from modules.howto.learning._model import ADAPTER, SHIPPED
from modules.howto.learning._names import (
    Atom,
    entity_name,
    legal,
    read_atom,
    spoken,
    with_one_arity,
    words,
)
from modules.howto.learning._pddl import domain_text
from modules.howto.learning._posing import pose
from modules.howto.learning._rules import FILLERS
from modules.howto.procedures import Procedure
from modules.services.hub import cache_dir
from modules.services.vectors import Embed, EmbeddingCache

_MOST_STEPS = 60
"""Beyond the similar procedures' own, a request reads no further than this in a large library."""


def learned_folder(procedures: Iterable[Procedure]) -> Path:
    """Where the adapter for this library is kept, whatever its files are called."""
    rows = sorted(digest(p.title, p.steps, p.pddl_domain, p.pddl_problem) for p in procedures)
    return cache_dir() / "howto" / "learned" / digest(rows)


class Knowledge:
    """Every method blocks, and may be called from any thread."""

    def __init__(
        self, procedures: Sequence[Procedure], embed: Embed, conceptnet: Path | None = None
    ) -> None:
        self._procedures = tuple(procedures)
        self._vectors = EmbeddingCache(embed)
        self._attributes = Attributes(self._vectors, conceptnet)

    def domain_of(self, procedure: Procedure) -> str:
        if procedure.domain:
            return procedure.domain
        if procedure.title in self._clusters:
            return self._clusters[procedure.title]
        nearest = self._nearest(procedure.title, self._procedures)[:1]
        return self.domain_of(nearest[0]) if nearest else "general"

    def goal(self, title: str) -> str:
        return str(self._extractor.extract("goal", [title], is_private=True)[0])

    def actions(self, steps: Sequence[str]) -> list[str]:
        """One ground action for each sentence. Together they are fit for `pose`."""
        actions = self._extractor.extract("action", steps, is_private=True)
        return list(map(str, with_one_arity(actions)))

    def normalized(self, plan: Sequence[str]) -> list[str]:
        """A plan from elsewhere, made fit for `pose`: legal names, and one arity for each."""
        return list(map(str, with_one_arity(map(read_atom, plan))))

    def instantiate(
        self, goal: str, title: str, domain: str | None, similar: Sequence[Procedure], k: int
    ) -> list[str]:
        """The k ground actions that suit the task best. `domain` is None for an unseen one."""
        related = self._related(title, domain, similar)
        seen = list(dict.fromkeys(action for trace in self._traces(related) for action in trace))
        names = [*read_atom(goal).entities, *_entities([seen], related)]
        entities = typed_lists(names, self._attributes)
        best = instantiate(title, seen, entities, k, self._attributes, self._vectors)
        return list(map(str, with_one_arity(best)))

    def pose(
        self,
        title: str,
        goal: str,
        plan: Sequence[str],
        domain: str | None,
        similar: Sequence[Procedure],
    ) -> tuple[str, str]:
        """A PDDL domain and problem for a plan that came from `actions` or `normalized`."""
        traces = self._traces(self._related(title, domain, similar) if domain else similar)
        wanted = read_atom(goal)
        goals = self._extractor.extract("goal", [procedure.title for procedure in similar])
        return pose(
            (legal(domain or "", "unseen"), legal(title, "task")),
            wanted,
            [read_atom(action) for action in plan],
            traces[: len(similar)],
            traces[goals.index(wanted)] if wanted in goals else [],
            traces,
            self._attributes,
            self._vectors,
        )

    def things(self, steps: Sequence[str]) -> list[str]:
        """The tools and materials that the steps mention and do not make, in order."""
        names: dict[str, None] = {}
        products: set[str] = set()
        actions = self._extractor.extract("action", steps, is_private=True)
        for step, action in zip(steps, actions, strict=True):
            products.update(name for name in made(action) if name not in names)
            taken = {word for name in (action.head, *action.entities) for word in words(name)}
            others = [name for name in _listed_things(step) if taken.isdisjoint(words(name))]
            names.update(dict.fromkeys([*action.entities, *others]))
        physical = [name for name in names if self._attributes.kind(name) in PHYSICAL]
        # "The soil" is the potting soil of another step.
        return [
            spoken(name)
            for name in physical
            if name not in products and not any(other.endswith(f"-{name}") for other in physical)
        ]

    def domains(self) -> dict[str, list[Procedure]]:
        members: dict[str, list[Procedure]] = {}
        for procedure in self._procedures:
            members.setdefault(self.domain_of(procedure), []).append(procedure)
        return members

    def typed_entities(self, domain: str | None = None) -> dict[str, list[str]]:
        """By type, all entities of a domain or of the library. This reads every step there."""
        members = self._members(domain)
        return typed_lists(_entities(self._traces(members), members), self._attributes)

    def action_models(self, domain: str) -> str:
        """All that is learned for a domain, as a PDDL domain. This reads every step there."""
        traces = self._traces(self._members(domain))
        actions = with_one_arity(action for trace in traces for action in trace)
        schemata = learn_schemata(actions, traces, self._attributes)
        return domain_text(legal(domain, "learned"), schemata.values(), {})

    def _members(self, domain: str | None) -> list[Procedure]:
        return [p for p in self._procedures if domain is None or self.domain_of(p) == domain]

    def _related(
        self, title: str, domain: str | None, similar: Sequence[Procedure]
    ) -> list[Procedure]:
        related, steps = list(similar), 0
        for procedure in self._nearest(title, self._members(domain)):
            if procedure not in similar:
                steps += len(procedure.steps)
                if steps > _MOST_STEPS:
                    break
                related.append(procedure)
        return related

    def _nearest(self, title: str, procedures: Sequence[Procedure]) -> list[Procedure]:
        """By shared words, which needs no embedding of the whole library."""
        asked = {*keywords(title), *filter(str.isdigit, words(title))}
        return sorted(procedures, key=lambda p: -len(asked.intersection(words(p.title))))

    def _traces(self, procedures: Sequence[Procedure]) -> list[Trace]:
        actions = iter(self._extractor.extract("action", [s for p in procedures for s in p.steps]))
        return [list(islice(actions, len(procedure.steps))) for procedure in procedures]

    @cached_property
    def _extractor(self) -> Extractor:
        folder = learned_folder(self._procedures)
        return Extractor(folder if (folder / ADAPTER).is_file() else SHIPPED)

    @cached_property
    def _clusters(self) -> dict[str, str]:
        titles = sorted({procedure.title for procedure in self._procedures if not procedure.domain})
        if not titles:
            return {}
        # One embedding tells one encoder from another.
        key = digest(titles, self._vectors.of(titles[:1]).round(2).tolist())
        (names,) = remembered("domains 1", [key], lambda _: [cluster(titles, self._vectors)])
        return dict(zip(titles, names, strict=True))


def _entities(traces: Iterable[Iterable[Atom]], procedures: Iterable[Procedure]) -> list[str]:
    needs = [entity_name(_without_fillers(need)) for p in procedures for need in p.needs]
    return [*(name for trace in traces for action in trace for name in action.entities), *needs]


def _without_fillers(need: str) -> str:
    return " ".join([word for word in words(need) if word not in FILLERS][-2:])


def _listed_things(step: str) -> list[str]:
    """Listed names that end a noun phrase. An action has room for only a few of a step's."""
    found = []
    for clause in step.replace(",", " and ").split("."):
        said = [*words(clause), "and"]
        for end in range(2, len(said)):
            pair, last = entity_name(" ".join(said[end - 2 : end])), entity_name(said[end - 1])
            is_noun = said[end] in FILLERS and said[end - 2] not in ("to", "you", "it", "then")
            is_verb = said[end - 2] == "and" and said[end] in ("the", "a", "it", "them", "your")
            names = [name for name in (pair, last) if listed_kind(name) in PHYSICAL]
            found += names[:1] if is_noun and not is_verb else []
    return found
