"""Where the tours saw what a step needs."""

import logging
import re
from collections.abc import Sequence

from graph_store import CERTAIN, Change, GraphView, Memory, Node
from graph_store.records import PlanRecord, ThingRecord
from modules.howto.titles import key_words
from modules.protocols.errors import ServiceUnavailableError
from modules.services.finding import look_for
from modules.services.names import ThingMatcher
from modules.services.sight.search import Search
from modules.services.things import has_moved, present_things, whereabouts
from verbalizer.english import indefinite, is_plural
from verbalizer.voice import names_of

log = logging.getLogger(__name__)

_MOST_NAMED = 3
_ALWAYS_THERE = frozenset({"floor", "wall", "ceiling", "door", "person", "light"})


class Supplies:
    """Holds for one reply, whose `change` gets what a search of the pictures has found."""

    def __init__(
        self, graph: GraphView, memory: Memory, matcher: ThingMatcher, search: Search | None
    ) -> None:
        self._graph, self._memory, self._matcher, self._search = graph, memory, matcher, search
        self._things = present_things(graph, memory)
        self.change = Change()
        self.evidence: list[str] = []

    def for_step(self, plan: Node, steps: Sequence[Node], index: int, cause: Node) -> list[str]:
        """Each thing is placed at the first step that names it, or else at the very first."""
        labels = {thing.content for thing in self._things}
        texts, listed = [step.content for step in steps], PlanRecord.of(plan).needs
        names = [plain_name(need) for need in listed]
        names = names or self._matcher.names_in(texts[index], labels)
        due = [name for name in dict.fromkeys(names) if _first_use(name, texts) == index]
        clauses = []
        for name in [name for name in due if name not in _ALWAYS_THERE][:_MOST_NAMED]:
            meant = self._matcher.match(name, labels).labels
            found = [thing for thing in self._things if thing.content in meant]
            clauses.append(self._placed(found or (self._searched(name, cause) if listed else [])))
        return [clause for clause in dict.fromkeys(clauses) if clause]

    def _searched(self, name: str, cause: Node) -> list[Node]:
        try:
            found, findings = look_for(name, cause, self._graph, self._memory, self._search)
        except ServiceUnavailableError as error:
            log.warning("the pictures were not searched for what a step needs: %s", error)
            return []
        self.change.extend(findings)
        return found

    def _placed(self, things: list[Node]) -> str:
        placed = [thing for thing in things if ThingRecord.of(thing).place]
        if not placed:
            return ""
        best = max(placed, key=lambda thing: thing.probability)
        if has_moved(best):
            self.evidence.append(best.id)
            return whereabouts(best, self._things, self._memory)
        is_sure = best.probability >= CERTAIN
        alike = [t for t in placed if t.content == best.content and t.probability >= CERTAIN]
        shown = list({ThingRecord.of(t).place: t for t in alike if not has_moved(t)}.values())
        shown = shown[:2] or [best]
        self.evidence += [id for thing in shown for id in ThingRecord.of(thing).stands_for]
        verb = ("were" if is_plural(best.content) else "was") if is_sure else "may have been"
        places = names_of(
            self._memory.places.get(ThingRecord.of(thing).place or "") for thing in shown
        )
        return f"there {verb} {indefinite(best.content)} in {places}"


def plain_name(need: str) -> str:
    """ "scissors", from "A pair of scissors (sharp)"."""
    name = re.split(r"[(,:;]", need.lower())[0].strip(" .")
    return re.sub(r"^(?:(?:an?|the|some|\d+) )?(?:(?:pair|roll|piece|sheet)s? of )?", "", name)


def _first_use(name: str, texts: Sequence[str]) -> int:
    words, said = key_words(name), [key_words(text) for text in texts]
    for wanted in (words, words[-1:]):
        for index, step in enumerate(said):
            if set(wanted) <= set(step):
                return index
    return 0
