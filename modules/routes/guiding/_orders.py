"""Replying to what a person says, and beginning the plans that they ask for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from graph_store import Change, Node, Visits
from graph_store.records import Kind, PlanRecord, PlanStep, UtteranceRecord
from modules.protocols.driving import Goal, drive_request
from modules.protocols.intent import SURE_ENOUGH_TO_ACT, Intent, Mention
from modules.protocols.plans import new_plan, revised, speak
from modules.routes.guiding._context import ROUTES, Context, RefusalError, Trip
from modules.routes.guiding._destinations import Destinations
from modules.routes.guiding._following import follow
from modules.routes.guiding._presenting import in_words, tour_to_give
from modules.routes.guiding._touring import go_to_stop, is_a_tour
from modules.routes.planning import Planner
from modules.services.names import ThingMatcher, linker_of
from modules.services.names.words import plain_words
from modules.services.wayfinding.journeys import NoWayError
from verbalizer.english import counted, listed, ordinal
from verbalizer.voice import name_of, say

_CANNOT_DRIVE = "I cannot drive now"
_LONGEST_WAIT = 300.0
"""Seconds. After that, a yes may be about something else."""
_MOST_EVIDENCE = 24
_SHOW_ME = re.compile(r"\bshow (me|us)( the way)?( there)?( please)?$")


class Orders:
    def __init__(
        self, context: Context, matcher: ThingMatcher, planner: Planner, *, drives: bool
    ) -> None:
        self._context, self._matcher, self._planner = context, matcher, planner
        self._utterance, self._drives = context.utterance, drives

    def reply(self, intent: Intent, plan: Node | None) -> Change:
        """Gives the one reply, or has `driving` give it. `plan` is the one under way."""
        try:
            if intent.is_choice:
                return self._answered(intent)
            if intent.act == "go_to" or _SHOW_ME.search(" ".join(plain_words(intent.text))):
                return self._go_to(intent)
            if intent.act == "directions":
                return self._one_of(follow(intent.text, self._context, self._planner))
            if intent.act == "give_tour":
                return self._offer_tour()
        except NoWayError as error:
            return self._say(str(error))
        except RefusalError as error:
            return self._ask(str(error), "where") if error.is_question else self._say(str(error))
        return self._aside(intent, plan)

    def _say(
        self, text: str, kind: Kind = "command", evidence: Sequence[str] = (), **attributes: Any
    ) -> Change:
        cited = evidence[:_MOST_EVIDENCE]
        return speak(self._utterance, ROUTES, text, kind, evidence=cited, **attributes)

    def _ask(self, text: str, asks: str, kind: Kind = "clarify", **attributes: Any) -> Change:
        """The question holds what it is about, so that no plan waits for the answer."""
        return self._say(text, kind, awaits="words", asks=asks, **attributes)

    def _go_to(self, intent: Intent) -> Change:
        focus = self._context.focus
        if not intent.mentions and len(focus.get("places", ())) == 1:  # "Lead the way."
            intent = replace(intent, mentions=(Mention("ref", "there"),))
        trips = Destinations(self._context, self._matcher, drives=self._drives).find(intent)
        return self._one_of(trips)

    def _one_of(self, trips: list[Trip]) -> Change:
        if len(trips) == 1:
            return self._begin(trips[0])
        names = [trip.name for trip in trips]
        if len(set(names)) < len(names):
            names = [f"the {ordinal(n)} spot in {name}" for n, name in enumerate(names, 1)]
        evidence = [id for trip in trips for id in trip.evidence]
        question = f"Do you mean {listed(names, 'or')}?"
        return self._ask(
            question, "which", evidence=evidence, trips=[trip.stored() for trip in trips]
        )

    def _begin(self, trip: Trip) -> Change:
        drawn: dict[str, Any] = {"route": trip.route} if trip.route else {}
        if self._drives and trip.goal:
            steps = [PlanStep(text=trip.aim)]
            plan = new_plan(self._utterance, ROUTES, trip.aim, steps, arrival=trip.arrival, **drawn)
            change = drive_request(
                plan,
                0,
                trip.aim,
                Goal.from_stored(trip.goal),
                words=trip.announcement,
                answering=self._utterance,
                evidence=trip.evidence,
            )
            change.nodes.insert(0, revised(plan, request=change.nodes[0].id))
            return change
        excuse = "I cannot drive where no tour has taken me" if self._drives else _CANNOT_DRIVE
        text = say(excuse, trip.instead) if trip.steps or trip.goal else trip.instead
        focus = {"places": [trip.place] if trip.place else []}
        change = self._say(text, evidence=trip.evidence, focus=focus, **drawn)
        if trip.steps:
            aim, steps = (
                f"show the way to {trip.name}",
                [PlanStep(text=text) for text in trip.steps],
            )
            change.nodes.append(
                revised(new_plan(self._utterance, ROUTES, aim, steps, **drawn), "done")
            )
        return change

    def _offer_tour(self, *, is_agreed: bool = False) -> Change:
        memory = self._context.memory
        if (tour := tour_to_give(memory, self._context.tour)) is None:
            return self._say("I cannot give a tour, because I have not been shown any place yet.")
        visits = Visits.of(tour)
        places, metres = visits.places(), visits.total("distance")
        steps = [PlanStep(text=f"present {name_of(place)}", place=place.id) for place in places]
        plan = new_plan(self._utterance, ROUTES, "give the tour", steps, map=tour.id)
        if not (self._drives and metres):
            text, evidence = in_words(tour, memory)
            excuse = "that tour has no path to drive along" if self._drives else _CANNOT_DRIVE
            change = self._say(
                say(f"{excuse}, so I will give it in words", text), evidence=evidence
            )
            change.nodes.append(revised(plan, "done"))
            return change
        if is_agreed:
            words = say("please follow me", f"we begin in {name_of(places[0])}")
            return go_to_stop(plan, 0, words, answering=self._utterance)
        length = f"{counted(len(places), 'place')} and about {counted(round(metres), 'meter')}"
        return self._ask(f"The tour has {length}. Shall we go?", "tour", "command")

    def _answered(self, intent: Intent) -> Change:
        asked = self._context.last_asked
        if asked is None or self._utterance.observed_at - asked.observed_at > _LONGEST_WAIT:
            return self._say("I am no longer waiting for an answer. Please ask me again.")
        said, is_sure = UtteranceRecord.of(asked), intent.confidence >= SURE_ENOUGH_TO_ACT
        if intent.act == "repeat":
            kind = said.kind or "clarify"
            return self._ask(asked.content, said.asks or "", kind, trips=said.trips)
        trips = [Trip.of(trip) for trip in said.trips]
        if chosen := self._chosen(intent, trips):
            return self._begin(chosen)
        if intent.act == "deny" or {"neither", "none"} & set(plain_words(intent.text)):
            return self._say("All right, we will stay here.")
        if said.asks == "tour":
            if is_sure and intent.act in ("affirm", "next_step", "give_tour", "start_tour"):
                return self._offer_tour(is_agreed=True)
            return self._say("I did not hear a yes, so we will stay here.")
        if said.asks == "where" or intent.with_role("place"):
            named = intent.with_role("place", "name", "thing") or [Mention("place", intent.text)]
            places = named[0].places or linker_of(self._context.memory).link(named[0].text)
            mention = Mention("place", named[0].text, places)
            return self._go_to(Intent("go_to", intent.text, mentions=(mention,)))
        if said.is_asked_again or not trips:
            return self._say("I did not understand which one, so we will stay here.")
        question = f"Which one: {listed((trip.name for trip in trips), 'or')}?"
        return self._ask(question, "which", trips=said.trips, is_asked_again=True)

    def _chosen(self, intent: Intent, trips: list[Trip]) -> Trip | None:
        said = set(plain_words(intent.text))
        linked = {id for mention in intent.mentions for id in mention.places}
        linker = linker_of(self._context.memory)
        linked |= {id for span in linker.find(plain_words(intent.text)) for id in span.places}
        linked |= set(linker.link(intent.text))
        if "not" in said:
            others = [trip for trip in trips if trip.place not in linked]
            return others[0] if linked and len(others) == 1 else None
        telling = said - {"the", "one", "in", "please"}
        for fitting in (
            [trip for trip in trips if trip.place in linked],
            [trip for n, trip in enumerate(trips, 1) if ordinal(n) in said],
            trips[-1:] if said & {"last", "latter"} else [],
            trips[:1] if said & {"nearest", "nearer", "closest", "closer", "either", "any"} else [],
            [trip for trip in trips if telling and telling <= set(plain_words(trip.name))],
        ):
            if len(fitting) == 1:
                return fitting[0]
        return None

    def _aside(self, intent: Intent, plan: Node | None) -> Change:
        act, last = intent.act, self._context.last_said
        if act == "repeat" and last:
            return self._say(last.content, "chat")
        if plan is None:
            return self._say(
                "I am not guiding anyone just now. Tell me where you want to go.", "chat"
            )
        position, steps = PlanRecord.of(plan).position, PlanRecord.of(plan).steps
        if act in ("next_step", "previous_step") and is_a_tour(plan):
            index = position + (1 if act == "next_step" else -1)
            if 0 <= index < len(steps):
                words = say(f"all right, I will {steps[index]['text']}")
                return go_to_stop(plan, index, words, answering=self._utterance)
        now = f"next I will {steps[position]['text']}" if is_a_tour(plan) else ""
        hint = "say “stop” if you want me to stop" if act == "deny" else ""
        hint = "I am on my way" if act in ("affirm", "next_step") and not now else hint
        return self._say(say(f"I was asked to {plan.content}", now, hint), "answer", [plan.id])
