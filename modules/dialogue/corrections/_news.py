"""What people say of how things are now. It leaves the record of the tour as it was."""

from collections.abc import Sequence
from dataclasses import replace

from graph_store import CERTAIN, Change, Node, Place
from graph_store.records import ThingRecord
from modules.dialogue.corrections._sightings import label_of, was, was_not
from modules.dialogue.corrections._told import Told, names_in, scopes_of, which_place
from modules.protocols.meaning import Span, Term
from modules.services.queries import (
    Context,
    NoReferentError,
    Selection,
    UnknownError,
    select_some,
    things_named,
)
from modules.services.things import (
    STATES,
    as_reported,
    has_moved,
    is_lost,
    place_of,
    present_things,
    put_at,
    state_words,
    thing_phrase,
    things_change,
    whereabouts,
    with_state,
)
from verbalizer.english import is_plural, listed

_RESTS = {"on": "ON", "inside": "INSIDE"}


class News:
    """The things as they are now, with what the earlier frames of this utterance have changed."""

    def __init__(self, context: Context, changed: Sequence[Node] = ()) -> None:
        self._context = context
        self._things = present_things(context.graph, context.memory, changed)

    def now_at(self, frame: Term, origin: Term | None = None) -> Told:
        """`origin` is a frame that says where it is no longer."""
        context, scope, supports = self._context, self._scope(frame), frame.parts("support")
        if len(supports) > 1 or (scope.is_whole and not supports):
            raise NoReferentError(context.say("which-place"))
        if len(scope.places) > 1 and not scope.is_whole:
            raise which_place(scope.places, context)
        hosts: list[Node] = []
        changes = put_at(place_of(scope.stays[-1].visit))
        if frame.part("in_hand"):
            changes = put_at(None) | {"is_held": True}
        elif supports:
            hosts = self._one(self._host_name(supports[0]), scope)
            changes = put_at(ThingRecord.of(hosts[0]).place, (_RESTS[supports[0].op], hosts[0].id))
        things = []
        for name in names_in(frame.terms):
            known = self._called(name, self._scope(origin) if origin else None)
            there = [thing for thing in known if ThingRecord.of(thing).place == changes["place"]]
            if len(known := there if there and len(known) > 1 else known) == 1:
                things += known
            elif not supports and len(names_in(frame.terms)) == 1:
                return was(frame, context)  # There is one, whichever it is.
            elif known and changes["place"] is None:
                raise UnknownError(context.say("told-one-of-several"))
            else:
                things.append(self._new(name, scope, None))
        things = [as_reported(t, context.utterance, context.memory, **changes) for t in things]
        clauses = [whereabouts(thing, [*self._things, *hosts], context.memory) for thing in things]
        return self._noted(clauses, things, hosts)

    def gone(self, frame: Term) -> Told:
        context, scope, things = self._context, self._scope(frame), []
        for name in names_in(frame.terms):
            known = self._called(name, scope)
            for support in frame.parts("support"):
                known = [thing for thing in known if self._rests_on(thing, support)]
            things += self._meant(name, [thing for thing in known if not is_lost(thing)])
        if not things:
            return Told(context.say("told-not-known-there"))
        things = [as_reported(t, context.utterance, context.memory, **put_at(None)) for t in things]
        clauses = [context.say("told-gone", subject=thing_phrase(t, "is")) for t in things]
        return self._noted(clauses, things)

    def was_not(self, frame: Term) -> Told:
        """Of a thing that only a person's word put there, it is news."""
        scope = self._scope(frame)
        known = [t for name in names_in(frame.terms) for t in self._called(name, scope)]
        is_news = known and all(has_moved(thing) and not is_lost(thing) for thing in known)
        return self.gone(frame) if is_news or frame.part("now") else was_not(frame, self._context)

    def now_state(self, frame: Term) -> Told:
        context, scope, state = self._context, self._scope(frame), STATES[frame.terms[0].op]
        things = []
        for name in names_in(frame.terms):
            known = self._called(name, scope)
            if len(self._places(known)) <= 1 and not is_plural(name.text):
                # Of several in one place, the one that has been talked about, or else any.
                known = sorted(known, key=lambda thing: not ThingRecord.of(thing).states)[:1]
            if known := self._meant(name, known):
                things += known
            else:
                places = [None] if scope.is_whole else {place_of(s.visit) for s in scope.stays}
                things += [self._new(name, scope, place) for place in places]
        things = [
            as_reported(thing, context.utterance, context.memory, states=with_state(thing, state))
            for thing in things
        ]
        return self._noted([state_words(thing, [state]) for thing in things], things)

    def _scope(self, frame: Term) -> Selection:
        for term in frame.parts("things"):
            if term.op not in ("thing", "either") and frame.op != "was_not":
                self._context.note("told-only-the-place")
        return select_some(scopes_of(frame), self._context)

    def _called(self, name: Span, scope: Selection | None) -> list[Node]:
        things = things_named(name.text, self._things, self._context)
        if scope and not scope.is_whole:
            places = {place_of(stay.visit) for stay in scope.stays}
            things = [thing for thing in things if ThingRecord.of(thing).place in places]
        return [thing for thing in things if thing.probability >= CERTAIN] or things

    def _meant(self, name: Span, things: list[Node]) -> list[Node]:
        """The one, or for a plural all of one place."""
        if len(places := self._places(things)) > 1:
            raise which_place(places, self._context)
        if len(things) > 1 and not is_plural(name.text):
            raise UnknownError(self._context.say("told-one-of-several"))
        return things

    def _one(self, name: Span, scope: Selection) -> list[Node]:
        """Something to put a thing on. Of several in one place, any will do."""
        known = [thing for thing in self._called(name, scope) if ThingRecord.of(thing).place]
        if len(places := self._places(known)) > 1 or (scope.is_whole and not known):
            raise which_place(places or scope.places, self._context)
        return known[:1] or [self._new(name, scope, place_of(scope.stays[-1].visit))]

    def _host_name(self, support: Term) -> Span:
        if len(names := names_in(support.terms)) != 1:
            raise NoReferentError(self._context.say("which-thing"))
        return names[0]

    def _rests_on(self, thing: Node, support: Term) -> bool:
        said = ThingRecord.of(thing)
        if support.op == "in_hand":
            return said.is_held
        hosts = {host.id for host in self._called(self._host_name(support), None)}
        return any(host in hosts for _, host in said.rests)

    def _new(self, name: Span, scope: Selection, place: str | None) -> Node:
        """A thing that no tour saw."""
        context, label = self._context, label_of(name, scope, self._context)
        record = ThingRecord(**put_at(place), states=[], origin=place)
        thing = record.derive(context.utterance, label, key=(label, place))
        thing = replace(thing, tour=scope.tours[-1].id, derived_from=())
        return as_reported(thing, context.utterance, context.memory)

    def _places(self, things: Sequence[Node]) -> list[Place]:
        ids = dict.fromkeys(ThingRecord.of(thing).place or "" for thing in things)
        return list(filter(None, map(self._context.memory.places.get, ids)))

    def _noted(self, clauses: list[str], things: list[Node], hosts: Sequence[Node] = ()) -> Told:
        context = self._context
        new_hosts = [host for host in hosts if not context.graph.node(host.id)]
        change: Change = things_change(context.graph, [*things, *new_hosts])
        clause = context.say("told-news", clause=listed(dict.fromkeys(clauses)))
        return Told(clause, change, self._places(things), [thing.content for thing in things])
