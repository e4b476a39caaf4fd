"""From the scores of walks to a plan."""

import re
from itertools import pairwise

import numpy as np

from graph_store import TourgraphError
from modules.routes.planning import Misfit, Plan, Reading, check_request
from modules.routes.walks.features import Candidates
from modules.routes.walks.network import FITS_ABOVE, Network, Scores
from modules.routes.walks.tree import STOP, Tree
from modules.routes.walks.words import Names, Token
from modules.services.wayfinding.behaviours import BehaviourMap

_ASKS_ABOVE = 0.25
_JOINERS = frozenset({".", ",", "and", "then"})
_VERBS = frozenset({"turn", "take", "make", "go", "enter", "walk", "follow", "pass", "stop"})
_LOOSE_ENDS = re.compile(r"^(?:[\s.,;!?]|\b(?:and|then)\b)+|(?:[\s.,;!?]|\b(?:and|then)\b)+$", re.I)


class WalkPlanner:
    def __init__(self, network: Network | None = None) -> None:
        self._network = network

    def load(self) -> None:
        self._loaded()

    def plan(self, map: BehaviourMap, start: str, text: str, goal: str | None = None) -> Plan:
        check_request(map, start, text, goal)
        if goal == start:
            return Plan((), start)
        tree = Tree(map, start, goal)
        ends = [step for step in tree.steps if step.is_end]
        if goal is not None:
            ends = [step for step in ends if step.target == goal and not step.is_detour]
            if len(ends) == 1:
                return Plan(ends[0].behaviours, goal)
        elif not ends:
            raise TourgraphError(f"no way leads from {start!r}")
        network = self._loaded()
        tokens = Names(map).tokens(text, network.vocabulary)
        if not tokens and goal is not None:
            return Plan(tree.shortest[goal], goal)
        if not tokens:
            return Plan((), start, 0.0, misfit=Misfit((), start, "", text.strip()))

        scores = network.score(Candidates(tree), tokens)
        indexes = [step.index for step in ends]
        fits = scores.fit[indexes, -1]
        totals = fits + scores.prior[indexes]
        odds = np.exp(totals - np.logaddexp.reduce(totals))
        best, *others = (
            Reading(ends[n].behaviours, ends[n].target, float(odds[n])) for n in np.argsort(-odds)
        )
        if goal is not None:
            return Plan(best.behaviours, goal)
        if fits[odds.argmax()] < FITS_ABOVE:
            misfit = _misfit(tree, scores, tokens, text)
            return Plan(best.behaviours, best.end, best.probability, misfit=misfit)
        rival = next((reading for reading in others if reading.end != best.end), None)
        is_likely = rival and rival.probability > _ASKS_ABOVE * best.probability
        return Plan(best.behaviours, best.end, best.probability, rival if is_likely else None)

    def _loaded(self) -> Network:
        self._network = self._network or Network()
        return self._network


def _misfit(tree: Tree, scores: Scores, tokens: list[Token], text: str) -> Misfit:
    """The first clause after which no walk fits, or else the one that costs the best walk most."""
    cuts = [0, *(n for n in range(1, len(tokens)) if _begins_clause(tokens, n)), len(tokens)]
    clauses, best = list(pairwise(cuts)), scores.fit.max(0)
    failed = (clause for clause in clauses if best[clause[1]] < FITS_ABOVE)
    first, last = next(failed, None) or max(clauses, key=lambda c: best[c[0]] - best[c[1]])
    # Of the walks that fit so far, the shortest adds nothing that was not said.
    so_far = np.where([step.action == STOP for step in tree.steps], -np.inf, scores.fit[:, first])
    reached = tree.steps[int(np.argmax(so_far > so_far.max() - 1)) if first else 0]
    begin, end = tokens[first].start, tokens[last - 1].end
    fitting, words = (_LOOSE_ENDS.sub("", part) for part in (text[:begin], text[begin:end]))
    return Misfit(reached.behaviours, reached.target, fitting, words or text.strip())


def _begins_clause(tokens: list[Token], index: int) -> bool:
    word, before = tokens[index].text, tokens[index - 1].text
    if word in _JOINERS:
        return False
    is_noun = before in ("a", "the", "to", "you", "first", "second", "third", "next", "<ordinal>")
    return before in _JOINERS or (word in _VERBS and not is_noun)
