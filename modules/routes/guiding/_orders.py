"""Replying to what a person says, and beginning the plans that they ask for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from graph_store import Change, Node, Visits
from graph_store.records import Kind, PlanRecord, PlanStep, UtteranceRecord
from modules.protocols.dialogue_state import DialogueState, Focus
from modules.protocols.driving import DRIVING, NOT_FROM_AFAR, Goal, drive_request, is_from_afar
from modules.protocols.meaning import Term
from modules.protocols.plans import new_plan, revised, speak
from modules.routes.guiding._choosing import chosen
from modules.routes.guiding._destinations import Destinations
from modules.routes.guiding._following import follow
from modules.routes.guiding._presenting import in_words, tour_to_give
from modules.routes.guiding._touring import go_to_stop, is_a_tour
from modules.routes.guiding._trips import ROUTES, Trip
from modules.routes.planning import Planner
from modules.services.queries import (
    Context,
    NoReferentError,
    PremiseError,
    QueryError,
    failure_reply,
)
from modules.services.wayfinding.journeys import NoWayError
from verbalizer.english import counted, listed, ordinal
from verbalizer.voice import name_of, say

_MOST_EVIDENCE = 24
_WHERE = "Where shall I take you?"
_STAYING = "All right, we will stay here."
_REFUSALS = ("no", "neither", "cancel", "wait")
_NAMINGS = ("choose", "same", "instead")
_STEPS = {"next": 1, "cannot": 1, "previous": -1}


class Orders:
    def __init__(
        self, context: Context, state: DialogueState, planner: Planner, *, can_drive: bool
    ) -> None:
        self._context, self._state, self._planner = context, state, planner
        self._utterance = context.utterance
        is_barred = can_drive and is_from_afar(self._utterance)
        self._drives = can_drive and not is_barred
        self._excuse = NOT_FROM_AFAR if is_barred else "I cannot drive now."
        self._destinations = Destinations(context, drives=self._drives)

    def reply(self, frame: Term, plan: Node | None) -> Change | None:
        """Gives the one reply, or has `driving` give it. None if the frame is not for a guide.

        `plan` is the conversation's own.
        """
        question, destinations = self._state.question, self._destinations
        try:
            is_asking = question and UtteranceRecord.of(question).module == ROUTES
            if question and is_asking and (change := self._answered(frame, question)):
                return change
            if frame.op == "go" or (plan and frame.op == "instead"):
                return self._go_to(frame)
            if frame.op == "follow":
                here, layouts = destinations.here, destinations.layouts
                trips = follow(frame.span.text, layouts, here, self._planner)
                return self._begin(trips[0]) if len(trips) == 1 else self._which(trips)
            if frame.op == "give_tour":
                return self._offer_tour()
        except NoWayError as error:
            return self._say(str(error))
        return self._on_the_way(frame, plan) if plan else None

    def _say(
        self, text: str, kind: Kind = "command", evidence: Sequence[str] = (), **attributes: Any
    ) -> Change:
        cited = evidence[:_MOST_EVIDENCE]
        return speak(self._utterance, ROUTES, text, kind, evidence=cited, **attributes)

    def _ask(self, text: str, asks: str, kind: Kind = "clarify", **attributes: Any) -> Change:
        """The question holds what it is about, so that no plan waits for the answer."""
        return self._say(text, kind, awaits="words", asks=asks, **attributes)

    def _go_to(self, frame: Term) -> Change:
        try:
            frame = self._destinations.pinned(frame)
            trips, is_sure = self._destinations.find(frame)
        except NoReferentError:
            return self._ask(_WHERE, "where")
        except QueryError as error:
            if error.choices:
                return failure_reply(error, self._utterance, [frame])
            if isinstance(error, PremiseError):
                known = self._destinations.known_places
                return self._say(say("I cannot take you there", *error.clauses, known))
            return self._ask(say(*error.clauses, _WHERE), "where")
        if not is_sure:
            return self._which(trips)
        trip, notes = trips[0], self._context.notes
        words, instead = say(trip.announcement, *notes), say(trip.instead, *notes)
        return self._begin(replace(trip, announcement=words, instead=instead))

    def _which(self, trips: list[Trip]) -> Change:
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
        place = self._context.memory.places.get(trip.place or "")
        reply = UtteranceRecord(
            value={"places": [place.name if place else trip.name]},
            focus=Focus(places=[place.id] if place else []).stored(),
        ).attributes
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
                reply=reply,
            )
            change.nodes.insert(0, revised(plan, request=change.nodes[0].id))
            return change
        excuse = "I cannot drive where no tour has taken me" if self._drives else self._excuse
        text = say(excuse, trip.instead) if trip.steps or trip.goal else trip.instead
        change = self._say(text, evidence=trip.evidence, **reply, **drawn)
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
        memory, here = self._context.memory, self._destinations.here
        if (tour := tour_to_give(memory, here.tour if here else None)) is None:
            return self._say("I cannot give a tour, because I have not been shown any place yet.")
        visits = Visits.of(tour)
        places, metres = visits.places(), visits.total("distance")
        steps = [PlanStep(text=f"present {name_of(place)}", place=place.id) for place in places]
        plan = new_plan(self._utterance, ROUTES, "give the tour", steps, map=tour.id)
        if not (self._drives and metres):
            text, evidence = in_words(tour, memory)
            excuse = "that tour has no path to drive along" if self._drives else self._excuse
            words = say(f"{excuse.removesuffix('.')}, so I will give it in words", text)
            change = self._say(words, evidence=evidence)
            change.nodes.append(revised(plan, "done"))
            return change
        if is_agreed:
            words = say("please follow me", f"we begin in {name_of(places[0])}")
            return go_to_stop(plan, 0, words, answering=self._utterance)
        length = f"{counted(len(places), 'place')} and about {counted(round(metres), 'meter')}"
        return self._ask(f"The tour has {length}. Shall we go?", "tour", "command")

    def _answered(self, frame: Term, question: Node) -> Change | None:
        asked, is_last = UtteranceRecord.of(question), question is self._state.last
        if frame.op == "repeat" and is_last:
            kind = asked.kind or "clarify"
            return self._ask(question.content, asked.asks or "", kind, trips=asked.trips)
        if frame.op in _REFUSALS and (is_last or frame.op != "no"):
            return self._say(_STAYING)
        if asked.asks == "tour":
            is_yes = frame.op in ("yes", "okay", "next", "give_tour", "start_tour")
            return self._offer_tour(is_agreed=True) if is_yes else None
        trips = [Trip.of(trip) for trip in asked.trips]
        if frame.op in _NAMINGS or (frame.op == "go" and is_last):
            if trip := chosen(frame, trips, self._context):
                return self._begin(trip)
            if frame.op == "go" or asked.asks == "where" or frame.part("place"):
                return self._go_to(frame)
        elif frame.type != "reply" or not is_last:
            return None
        elif len(trips) == 1 and frame.op in ("yes", "okay"):
            return self._begin(trips[0])
        if asked.is_asked_again or not trips:
            return self._say("I did not understand where to, so we will stay here.")
        again = f"Which one: {listed((trip.name for trip in trips), 'or')}?"
        return self._ask(again, "which", trips=asked.trips, is_asked_again=True)

    def _on_the_way(self, frame: Term, plan: Node) -> Change | None:
        record, op = PlanRecord.of(plan), frame.op
        is_topic = UtteranceRecord.of(self._state.last).module in (ROUTES, DRIVING)
        if frame.type != "step" and not (is_topic and op in (*_REFUSALS, "yes", "okay", "why")):
            return None
        if op in _REFUSALS:
            change = self._say(_STAYING)
            change.revisions.append(revised(plan, "cancelled"))
            return change
        steps, index = record.steps, record.position + _STEPS.get(op, 0)
        if op in _STEPS and is_a_tour(plan) and 0 <= index < len(steps):
            words = say(f"all right, I will {steps[index]['text']}")
            return go_to_stop(plan, index, words, answering=self._utterance)
        clauses = [f"I was asked to {plan.content}"]
        if op in ("previous", "cannot", "to_step", "restart"):
            clauses.insert(0, "I cannot do that")
        if is_a_tour(plan):
            stop = f"place {record.position + 1} of {len(steps)}"
            clauses.append(f"next I will {steps[record.position]['text']}, which is {stop}")
        elif op != "why":
            clauses.append("I am on my way")
        return self._say(say(*clauses), "answer", [plan.id])
