"""The FF heuristic: a plan for the task in which nothing is ever undone."""

from collections.abc import Sequence

from modules.howto.formal._grounding import Space, Test, bits

_NO_OPERATOR = -1


class Relaxation:
    """Each fact has a second bit for its being false, so negative conditions count too."""

    def __init__(self, space: Space, goals: Sequence[Test]) -> None:
        self._width = width = len(space.facts)
        self._done = 1 << 2 * width
        rules = [
            (index, (needs | o.needs) | (forbids | o.forbids) << width, adds | deletes << width)
            for index, o in enumerate(space.operators)
            for (needs, forbids), adds, deletes in o.changes
        ]
        rules += [(_NO_OPERATOR, needs | forbids << width, self._done) for needs, forbids in goals]
        wanted, known = self._done, 0
        while wanted != known:
            known = wanted
            for _, needs, gives in reversed(rules):
                if gives & wanted:
                    wanted |= needs
        self._rules = [(i, needs, gives & wanted) for i, needs, gives in rules if gives & wanted]
        self.relevant = sorted({index for index, _, _ in self._rules} - {_NO_OPERATOR})
        """The operators that can contribute to the goal."""

    def plan(self, state: int) -> set[int] | None:
        """Indexes of operators, or None if the goal is certainly out of reach."""
        start = reached = state | (~state & (1 << self._width) - 1) << self._width
        givers: dict[int, tuple[int, int]] = {}
        waiting = self._rules
        while not reached & self._done:
            missing, later = ~reached, []
            for rule in waiting:
                if rule[1] & missing:
                    later.append(rule)
                elif fresh := rule[2] & ~reached:
                    reached |= fresh
                    for bit in bits(fresh):
                        givers[bit] = rule[:2]
            if reached == ~missing:
                return None
            waiting = later
        chosen, open_facts, closed = set(), self._done, start
        while open_facts:
            bit = open_facts.bit_length() - 1
            index, needs = givers[bit]
            chosen.add(index)
            closed |= 1 << bit
            open_facts = (open_facts | needs) & ~closed
        return chosen - {_NO_OPERATOR}
