"""An intent with its mentions resolved against the graph and the conversation."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from graph_store import GraphView, Memory, Node, Place, Tour, Visit, Visits
from modules.dialogue.answers._answer import (
    Answer,
    CannotAnswerError,
    Focus,
    ask_back,
    false_premise,
)
from modules.dialogue.answers._phrases import read_edge, read_ordinal
from modules.dialogue.answers._which_tour import named_tour, tour_title
from modules.protocols.intent import Intent, Mention
from modules.services.names import ThingMatch, ThingMatcher
from modules.services.names.lexicon import is_place_word, lexicon, thing_key
from modules.services.names.words import plain_words
from modules.services.wayfinding.whereabouts import Whereabouts, where_we_are
from verbalizer.english import counted, indefinite, is_plural, ordinal, times
from verbalizer.voice import Voice, name_of, names_of

ORDINALS = ("first", "last", "nth")
_PRONOUNS = frozenset(
    {"that", "it", "there", "then", "next", "this", "those", "them", "else", "other", "others"}
    | {"more", "afterwards", "afterward", "later", "earlier", "previous", "previously", "here"}
    | {"one", "following", "before", "after", "subsequently", "beforehand", "again", "another"}
)
_OF_A_VISIT = re.compile(r"\s*(time|visit|stay|trip|occasion|stop in|stop at)", re.IGNORECASE)


@dataclass(frozen=True)
class Situation:
    """All that a reply may draw on."""

    graph: GraphView
    memory: Memory
    utterance: Node
    earlier: list[tuple[Node, Node]]
    focus: Focus
    voice: Voice
    matcher: ThingMatcher
    searched: frozenset[str] = frozenset()
    """The words that the pictures were searched for."""
    recorded: Memory | None = None
    """The memory as it is stored, if `memory` has been changed for this question."""


@lru_cache(maxsize=8)
def labels_of(tour: Tour) -> tuple[str, ...]:
    found = [*Visits.of(tour).sightings(), *(s for visit in tour.visits for s in visit.denied)]
    return tuple(dict.fromkeys(sighting.label for sighting in found))


def is_pronoun(mention: Mention) -> bool:
    said = set(plain_words(mention.text)) - {"room", "place", "area", "the"}
    return not mention.places and said <= _PRONOUNS


class Question:
    """Each part is worked out when first used, and raises `CannotAnswerError` if it cannot be."""

    def __init__(self, intent: Intent, situation: Situation) -> None:
        self.intent, self.situation = intent, situation
        self.memory, self.focus, self.voice = situation.memory, situation.focus, situation.voice
        self.me = self.voice.me
        self.notes: list[str] = []
        """Clauses to add to whatever the answer is."""
        self.present: list[Node] | None = None
        """The things as they are now, once they have been read."""

    def says(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", " ".join(plain_words(self.intent.text))))

    @cached_property
    def tour(self) -> Tour:
        tours = self.memory.tours
        if not tours:
            raise false_premise("I have not been on a tour yet")
        for mention in self.intent.with_role("tour"):
            if tour := named_tour(self.memory, mention.text):
                if tour is not tours[-1]:
                    self.notes.append(f"that was on {tour_title(tour)}")
                return tour
            if len(tours) > 1:
                raise false_premise(
                    f"I know of no such tour; the latest is {tour_title(tours[-1])}"
                )
            self.notes.append(f"that is from {tour_title(tours[0])}, my only one")
        in_focus = next((tour for tour in tours if tour.id == self.focus.tour), tours[-1])
        named = {self.memory.places.get(id) for m in self.intent.mentions for id in m.places}
        is_follow_up = any(map(is_pronoun, self.intent.mentions)) or self.says("it|that|^and")
        default = in_focus if is_follow_up else tours[-1]
        if named and len(tours) > 1 and named.isdisjoint(Visits.of(default).places()):
            for tour in reversed(tours):
                if not named.isdisjoint(Visits.of(tour).places()):
                    self.notes.append(f"that was on {tour_title(tour)}")
                    return tour
        return default

    @cached_property
    def whereabouts(self) -> Whereabouts | None:
        situation = self.situation
        return where_we_are(situation.graph, self.memory, situation.utterance.conversation)

    @cached_property
    def visit_here(self) -> Visit:
        """The last stay where we are now, which since the tour may be another place."""
        here = self.whereabouts
        place = self.memory.places.get(here.place or "") if here and here.is_known else None
        stays = [visit for visit in self.tour.visits if place and visit.place is place]
        return (stays or self.tour.visits)[-1]

    @cached_property
    def everywhere(self) -> Visits:
        return Visits.of(self.tour)

    @cached_property
    def things(self) -> list[ThingMatch]:
        return [self.match(phrase) for phrase in self.thing_phrases]

    @cached_property
    def thing_phrases(self) -> list[str]:
        phrases = [mention.text for mention in self.intent.with_role("thing")]
        if phrases or not self.intent.with_role("it"):
            return phrases
        if not self.focus.things:
            raise ask_back("Which thing do you mean?")
        return self.focus.things

    @property
    def labels(self) -> list[str] | None:
        """None if the question is about things of every kind."""
        return [label for thing in self.things for label in thing.labels] if self.things else None

    def match(self, phrase: str) -> ThingMatch:
        thing = self.situation.matcher.match(phrase, labels_of(self.tour), self.intent.text)
        if thing.name in self.situation.searched:  # It has looked, so a chair is no red chair.
            return replace(thing, possible=(), related=thing.related or thing.possible)
        return thing

    @cached_property
    def ordinal(self) -> int | None:
        return next(map(read_ordinal, self.intent.with_role(*ORDINALS)), None)

    @cached_property
    def visit_ordinal(self) -> int | None:
        """ "the second time", as against "the second room"."""
        for mention in self.intent.with_role(*ORDINALS):
            rest = self.intent.text.partition(mention.text)[2]
            if _OF_A_VISIT.match(rest):
                return read_ordinal(mention)
        return None

    @cached_property
    def named(self) -> list[Visits]:
        """The visits of each place that is named, pointed at or described."""
        mentions = self.intent.with_role("place", "ref", "here", "with")
        is_picked = self.ordinal and self.says(r"(first|last|final|second|third) (room|place|area)")
        if is_picked or self.intent.with_role("place", "with"):
            # In "at the reception, did you see one there", "there" is the reception.
            is_pair = self.intent.act.startswith(("compare", "order", "diff", "common", "is_near"))
            mentions = [m for m in mentions if m.role != "ref" or is_pair]
        groups = [group for mention in mentions for group in self._groups(mention)]
        return list({group.items: group for group in groups}.values())

    @cached_property
    def subjects(self) -> list[Visits]:
        """`named`, and the places that an ordinal picks: "the second room"."""
        if self.visit_ordinal is not None and self.named:
            return [self._nth_visit(group, self.visit_ordinal) for group in self.named]
        if self.visit_ordinal is not None and self.focus.places:
            groups = self._groups(Mention("ref", "there"))
            return [self._nth_visit(group, self.visit_ordinal) for group in groups]
        ordinals = self.intent.with_role(*ORDINALS)
        if self.named and not self.intent.act.startswith(("compare", "diff", "common")):
            ordinals = []
        stays = [self.nth_place(read_ordinal(mention), self.window) for mention in ordinals]
        picked = [self.everywhere.in_places([visit.place]) for visit in stays if visit.place]
        is_first = bool(ordinals) and self.intent.mentions[0] in ordinals
        return [*picked, *self.named] if is_first else [*self.named, *picked]

    def nth_place(self, number: int, visits: Visits) -> Visit:
        """Each place counts once: from the start by first arrival, from the end by last stay."""
        ordered = [visit for visit in visits if visit.place][:: 1 if number > 0 else -1]
        firsts: dict[Place | None, Visit] = {}
        for visit in ordered:
            firsts.setdefault(visit.place, visit)
        if abs(number) > len(firsts):
            count = counted(len(firsts), "named place")
            raise false_premise(f"we visited only {count}, so there is no {ordinal(abs(number))}")
        return list(firsts.values())[abs(number) - 1]

    @cached_property
    def window(self) -> Visits:
        """The tour, less what "after", "before" and "except" leave out."""
        visits, after, before = self.everywhere, self.anchor("after"), self.anchor("before")
        if after and before:
            visits = self.between(after, before)
        elif after or before:
            visits = visits.after(after[0]) if after else visits.before(before[0])
        if (edge := read_edge(self.intent.text)) and self.tour.visits:
            visits = self._at_the_edge(visits, *edge)
        excluded = self.excluded_places
        return visits.outside(excluded) if excluded else visits

    def _at_the_edge(self, visits: Visits, is_start: bool, number: int, unit: str) -> Visits:
        if unit == "minute":
            start, end, length = self.tour.start, self.tour.visits[-1].end, 60 * number
            return visits.during(
                *((start, start + length) if is_start else (end - length, end + 1))
            )
        count = min(number, len(visits.places()))
        return visits.among(
            [self.nth_place(n if is_start else -n, visits) for n in range(1, count + 1)]
        )

    def between(self, one: list[Visit], other: list[Visit]) -> Visits:
        start, end = self.closest_pair(one, other) or self.closest_pair(other, one) or (one[0],) * 2
        return self.everywhere.after(start).before(end)

    def closest_pair(self, one: list[Visit], other: list[Visit]) -> tuple[Visit, Visit] | None:
        """The first arrival at `other` that comes after `one`, and the stay in `one` before it."""
        end = next((visit for visit in other if visit.start > one[0].start), None)
        return ([visit for visit in one if visit.start < end.start][-1], end) if end else None

    @cached_property
    def scope(self) -> Visits:
        """The visits that the question is about."""
        if not self.subjects:
            if visit := self.adjacent_visit:
                return self._all_visits_like(visit)
            return self.window
        chosen = [visit for group in self.subjects for visit in group]
        places = list(dict.fromkeys(visit.place for visit in chosen if visit.place))
        visits = self.everywhere.in_places(places) if places else self.everywhere
        visits = visits if len(visits) == len(chosen) else visits.among(chosen)
        narrowed = visits.among(self.window.items) if not self.window.is_whole_tour else visits
        return narrowed or visits

    @property
    def where(self) -> str:
        """The scope in words: "in the kitchen", "after lab 2", or nothing for the whole tour."""
        if self.subjects or self.adjacent_visit:
            text = f"in {names_of(visit.place for visit in self.scope)}"
            number = self.visit_ordinal
            return f"{text} the {ordinal_words(number)} time" if number else text
        after, before = self.anchor("after"), self.anchor("before")
        if after and before:
            return f"between {name_of(after[0].place)} and {name_of(before[0].place)}"
        if after or before:
            return f"{'after' if after else 'before'} {name_of((after or before)[0].place)}"
        if edge := read_edge(self.intent.text):
            return f"in the {'first' if edge[0] else 'last'} {counted(*edge[1:])}"
        return "elsewhere" if self.excluded_places else ""

    @cached_property
    def adjacent_visit(self) -> Visit | None:
        """ "what did you see next", "the room before the kitchen"."""
        anchors = self.intent.with_role("after", "before")
        if len(anchors) != 1 or not self.window:
            return None
        is_one_place = self.says(r"(the|that) (\w+ )?(room|place|area|one|stop)") or self.says(
            "(right|just|straight|directly|immediately) (after|before)"
        )
        if is_one_place or (is_pronoun(anchors[0]) and self.intent.act == "what_seen"):
            return self.window.items[0 if anchors[0].role == "after" else -1]
        return None

    def _all_visits_like(self, visit: Visit) -> Visits:
        visits = self.everywhere
        return visits.in_places([visit.place]) if visit.place else visits.among([visit])

    def anchor(self, role: str) -> list[Visit]:
        """The visits that "after X" or "before X" counts from."""
        for mention in self.intent.with_role(role)[-1:]:
            if is_pronoun(mention):
                if plain_words(mention.text) == ("here",):
                    return [self.visit_here]
                return self.visits_in_focus()
            if not mention.places and self.is_thing(mention.text):
                mention = replace(mention, role="with")
                return list(self._groups(mention)[0])
            (group, *_) = self._groups(replace(mention, role="place"))
            number = self.visit_ordinal if not self.named else None
            return list(group if number is None else self._nth_visit(group, number))
        return []

    def is_thing(self, phrase: str) -> bool:
        is_known = thing_key(phrase) in lexicon().names
        return is_known or (not is_place_word(phrase) and bool(self.match(phrase).labels))

    @cached_property
    def excluded_places(self) -> list[Place]:
        ids: list[str] = []
        for mention in self.intent.with_role("except"):
            is_about_places = self.intent.act not in ("what_seen", "doubtful", "count_things")
            if is_pronoun(mention) and is_about_places:
                ids += self.focus.places
            ids += mention.places
        return [self.memory.places[id] for id in ids if id in self.memory.places]

    @cached_property
    def excluded_labels(self) -> set[str]:
        labels: set[str] = set()
        for mention in self.intent.with_role("except"):
            if is_pronoun(mention):
                labels.update(self.focus.labels)
            elif not mention.places:
                labels.update(self.match(mention.text).labels)
        return labels

    def _groups(self, mention: Mention) -> list[Visits]:
        if mention.role == "here":
            return [self._all_visits_like(self.visit_here)]
        if mention.role == "with":
            return self._with_thing(mention)
        if mention.role == "ref":
            if not self.focus.places:
                raise ask_back("Which place do you mean?")
            mention = replace(mention, places=tuple(self.focus.places))
        places = [self.memory.places[id] for id in mention.places if id in self.memory.places]
        groups = [g for place in dict.fromkeys(places) if (g := self.everywhere.in_places([place]))]
        if not groups:
            raise self._never_visited(mention, places)
        wants_one = mention.role == "place" and not is_plural(mention.text)
        if len(groups) > 1 and wants_one and not self._asks_for_any(mention):
            raise self._which_of(groups, mention)
        return groups

    def _asks_for_any(self, mention: Mention) -> bool:
        before = plain_words(self.intent.text.partition(mention.text)[0])[-1:]
        is_any = self.intent.act in ("visited", "count_places", "list_places")
        return is_any or not {"a", "an", "any", "which", "what", "each", "every"}.isdisjoint(before)

    def _with_thing(self, mention: Mention) -> list[Visits]:
        thing = self.match(mention.text)
        found = self.everywhere.sightings(thing.labels)
        found = [sighting for sighting in found if sighting.is_certain] or found
        places = dict.fromkeys(s.visit.place for s in found if s.visit and s.visit.place)
        if not places:
            raise false_premise(f"{self.me} did not see {spoken(thing)}", nodes=[self.tour.id])
        groups = [self.everywhere.in_places([place]) for place in places]
        if len(groups) > 1:
            raise self._which_of(groups, mention)
        return groups

    def _which_of(self, groups: list[Visits], mention: Mention) -> CannotAnswerError:
        places = [group.places()[0] for group in groups]
        # The reply to this fills the one mention that is left without a place.
        mentions = tuple(
            Mention("place" if other.role == "with" else other.role, "?")
            if other.text == mention.text
            else other
            for other in self.intent.mentions
        )
        return CannotAnswerError(
            Answer(
                f"Do you mean {names_of(places, 'or')}?",
                "clarify",
                pending=replace(self.intent, mentions=mentions).as_dict(),
                choices=[place.id for place in places],
                keeps_focus=True,
            )
        )

    def _never_visited(self, mention: Mention, places: list[Place]) -> CannotAnswerError:
        if places:
            clause = f"we did not visit {names_of(places, 'or')} on {tour_title(self.tour)}"
            return false_premise(clause, nodes=[self.tour.id])
        name = " ".join(mention.text.split()[:6])
        error = false_premise(f"we did not visit a place called “{name}”", nodes=[self.tour.id])
        known = self.everywhere.places()
        index = self.situation.matcher.meanings.closest(name, [place.name for place in known], 0.72)
        if index is not None and not re.search(r"\d|['’]s", name + known[index].name):
            mentions = tuple(
                replace(other, places=(known[index].id,)) if other.text == mention.text else other
                for other in self.intent.mentions
            )
            error.reply.text += f" Do you mean {name_of(known[index])}?"
            error.reply.pending = replace(self.intent, mentions=mentions).as_dict()
        return error

    def visits_in_focus(self) -> list[Visit]:
        visits = [visit for visit in self.tour.visits if visit.id == self.focus.visit]
        return visits or list(self._groups(Mention("ref", "that"))[-1])

    def _nth_visit(self, group: Visits, number: int) -> Visits:
        if not (chosen := group.nth(number)):
            place = name_of(group.items[0].place)
            raise false_premise(f"we were in {place} only {times(len(group))}")
        return chosen


def spoken(thing: ThingMatch) -> str:
    """The thing as it stands after "I did not see"."""
    if thing.is_phrase:
        return thing.name
    phrase = indefinite(thing.name)
    return f"any {phrase}" if phrase == thing.name else phrase


def ordinal_words(number: int) -> str:
    if number > 0:
        return ordinal(number)
    return "last" if number == -1 else f"{ordinal(-number)} to last"
