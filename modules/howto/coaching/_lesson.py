"""One turn in a procedure: what is said, and how the plan moves."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from graph_store import Change, GraphView, Node
from graph_store.records import PlanRecord, PlanState, Result, StepRecord, StoredProcedure
from modules.howto.coaching._record import HOWTO, steps_of, with_steps
from modules.howto.coaching._supplies import Supplies
from modules.protocols.meaning import Span, Term, to_json
from modules.protocols.plans import actions_of, new_action, new_outcome, revised, speak
from modules.services.names.quantities import read_ordinal
from verbalizer.english import counted
from verbalizer.voice import say, some

_MOST_NEEDS = 8
_ASSUMED = "It assumes that things start as in my library"
_HOW_TO_GO_ON = "say “next” when you are ready, or “repeat”, “go back” or “why”"


def offer(cause: Node, title: str, lead: str) -> Change:
    """A yes asks for the steps by their own title."""
    text = say(lead, f"I have steps for “{title}”", "Shall I go through them?")
    pending = [to_json(Term("howto", (Span(title),)))]
    return speak(cause, HOWTO, text, "howto", pending=pending)


class Lesson:
    """`cause` is a person's utterance, or the outcome of thinking."""

    def __init__(
        self, graph: GraphView, plan: Node, cause: Node, supplies: Callable[[], Supplies]
    ) -> None:
        self._graph, self._plan, self._cause, self._supplies = graph, plan, cause, supplies
        self._steps = steps_of(graph, plan)
        self._change = Change()

    def begin(self, procedure: StoredProcedure, lead: str = "") -> Change:
        if not procedure["steps"]:
            self._move("failed", reason=procedure["caveat"])
            return self._say([procedure["caveat"]], awaits=None)
        self._plan, self._steps = with_steps(self._plan, procedure, self._change)
        count = counted(len(self._steps), "step")
        opening = {
            "library": f"my instructions “{(*procedure['based_on'], '')[0]}” have {count}",
            "planned": f"I have a plan of {count}, which a planner has checked. {_ASSUMED}",
        }
        return self._go_to(
            0,
            lead,
            procedure["caveat"],
            opening.get(procedure["source"], f"there {'are' if self._steps[1:] else 'is'} {count}"),
            self._needs(_MOST_NEEDS),
            *(
                text
                for text in procedure["cautions"]
                if text not in StepRecord.of(self._steps[0]).cautions
            ),
            after=_HOW_TO_GO_ON,
        )

    def hear(self, frame: Term) -> Change:
        position, last = PlanRecord.of(self._plan).position, len(self._steps) - 1
        match frame.op:
            case "cancel":
                self.call_off()
                return self._say(["all right, we will leave it"], awaits=None)
            case _ if not self._steps:
                return self._say(["I am still thinking about the steps"], awaits=None)
            case "next" | "what_next" | "yes" | "cannot":
                is_done = frame.op != "cannot"
                self._end_action("done" if is_done else "failed")
                if position < last:
                    return self._go_to(position + 1, "" if is_done else "we will skip that step")
                self._move("done", position=last + 1)
                return self._say(
                    ["that was the last step", "well done" if is_done else ""], awaits=None
                )
            case "previous":
                return (
                    self._jump(position) if position else self._tell(0, ["this is the first step"])
                )
            case "restart":
                return self._jump(1)
            case "to_step":
                is_last = frame.span.text.lower() in ("last", "final")
                return self._jump(last + 1 if is_last else read_ordinal(frame.span.text))
            case "count_steps":
                rest = f"so {counted(last - position, 'step')} to go after it"
                rest = rest if position < last else "the last"
                return self._say([f"this is step {position + 1} of {last + 1}, {rest}"])
            case "needs":
                every = self._needs(len(PlanRecord.of(self._plan).needs))
                return self._say([every or "these steps come with no list of what you need"])
            case "why":
                return self._say([self._reason(self._steps[position])], [self._steps[position].id])
            case "repeat" | "current_step":
                return self._tell(position, [])
        return self._say(["take your time", "say “next” when you are ready, or “stop”"])

    def call_off(self, reason: str = "") -> Change:
        if self._steps:  # Thinking has an outcome of its own.
            self._end_action("stopped")
        self._move("cancelled", reason=reason)
        return self._change

    def _needs(self, most: int) -> str:
        """What was only extracted from a model's steps is too rough to be read out as a list."""
        known = PlanRecord.of(self._plan)
        listed = [] if known.source == "written" else known.needs
        needs = [re.sub(r"^[A-Z](?![A-Z])", lambda m: m[0].lower(), n).rstrip(".") for n in listed]
        return f"you need {some(needs, most, 'thing')}" if needs else ""

    def _jump(self, number: int | None) -> Change:
        if number is None or not 0 < number <= len(self._steps):
            missing = (
                "I did not catch the number" if number is None else f"there is no step {number}"
            )
            return self._say([f"{missing}; the last is {len(self._steps)}"])
        self._end_action("stopped")
        return self._go_to(number - 1)

    def _go_to(self, position: int, *before: str, after: str = "") -> Change:
        text = PlanRecord.of(self._plan).steps[position]["text"]
        known = {"by": "person", "step": self._steps[position].id}
        self._change.extend(new_action(self._plan, self._cause.id, "follow", text, **known))
        self._move("running", position=position)
        return self._tell(position, before, after)

    def _tell(self, position: int, before: Sequence[str], after: str = "") -> Change:
        supplies, step = self._supplies(), self._steps[position]
        places = supplies.for_step(self._plan, self._steps, position, self._cause)
        self._change.extend(supplies.change)
        is_last = position + 1 == len(self._steps) > 1
        text = f"step {position + 1}{', the last' if is_last else ''}: {step.content}"
        cautions = StepRecord.of(step).cautions
        return self._say([*before, *cautions, text, *places, after], [step.id, *supplies.evidence])

    def _reason(self, step: Node) -> str:
        """It never makes one up."""
        known = PlanRecord.of(self._plan)
        if reason := StepRecord.of(step).reason:
            return reason
        if known.source == "written":
            return "a language model proposed this step, and I know of no other reason for it"
        if known.source == "planned":
            return "the plan needs this step to reach its goal"
        title = known.based_on[0]
        return f"it is step {StepRecord.of(step).number} of “{title}”, which gives no reason for it"

    def _end_action(self, result: Result) -> None:
        for action, outcome in actions_of(self._graph, self._plan):
            if outcome is None:
                self._change.extend(new_outcome(action, result))

    def _move(self, state: PlanState, **attributes: Any) -> None:
        self._plan = revised(self._plan, state, **attributes)
        self._change.revisions.append(self._plan)

    def _say(self, clauses: Sequence[str], evidence: Sequence[str] = (), **options: Any) -> Change:
        options = {"awaits": "consent", "evidence": [self._plan.id, *evidence], **options}
        self._change.extend(speak(self._cause, HOWTO, say(*clauses), "howto", **options))
        return self._change
