"""The clause being read, and how names and places join it."""

from modules.tasks.search.reading._phrases import Item
from modules.tasks.search.reading._structure import Clause, Group, Mood, Phrase, Place
from modules.tasks.search.reading._tagging import Token

SWITCHING = ("turn", "on", "off", "open", "close")


class Draft:
    def __init__(self) -> None:
        self.clauses = [Clause()]
        self.sentence = 0
        self.joint = ""
        """The separator just read."""
        self.describes = False
        """What comes next is about the last thing: "the mug that is..."."""
        self.aside: list[Phrase] | None = None
        """The exceptions or examples being listed."""
        self._aside_place = ""

    @property
    def clause(self) -> Clause:
        return self.clauses[-1]

    @property
    def group(self) -> Group:
        return self.clause.groups[-1]

    def begin(self, link: str = "", mood: Mood = "order") -> None:
        if not self.clause.has_content:
            empty = self.clauses.pop()
            link = link or empty.link
        self.clauses.append(Clause(self.sentence, link, mood))
        self.joint, self.describes, self.aside = "", False, None

    def take_subject(self) -> list[Phrase]:
        """The things just read, where they turn out to begin a new clause."""
        groups = self.clause.groups
        if len(groups) > 1 and not groups[-1].places and not groups[-1].state:
            return groups.pop().things
        return []

    def add_state(self, state: str) -> None:
        if self.describes and self.clause.things:
            self.clause.things[-1].qualities += (state,)  # "the lights that are on"
        else:
            if self.group.state and self.joint:
                self.clause.groups.append(Group())
            self.group.state = state
        self.joint, self.describes = "", False

    def add_place(self, token: Token, following: Item) -> None:
        group = self.group
        is_awaited = bool(group.places) and group.places[-1].phrase is None and not self.joint
        if isinstance(following, Phrase) and self._is_in_aside(token):
            self._aside_place = token.value
        elif token.kind == "place" or not is_awaited:
            how = token.value or {"in there": "in", "on there": "on"}.get(token.text, "to")
            group.starts_with_place |= not group
            group.ends_with_place = bool(group.things)
            group.places.append(Place(how, describes=self.describes))
            self.aside = None
        self.joint, self.describes = "", False

    def _is_in_aside(self, token: Token) -> bool:
        """In "all but the plums in the fridge", the fridge is needed as the destination."""
        if self.aside is None or self.joint or token.value not in ("in", "on"):
            return False
        lacks_destination = self.clause.verb not in SWITCHING and not self.group.places
        is_pointer = all(last.is_vague and not last.count for last in self.aside[-1:])
        return is_pointer or not lacks_destination

    def add_phrase(self, phrase: Phrase, following: Item) -> None:
        group, joint = self.group, self.joint
        place = group.places[-1] if group.places else None
        last = place.phrase if place else group.things[-1] if group.things else None
        has_own_state = isinstance(following, Token) and following.kind in ("state", "be", "must")
        self.joint, self.describes = "", False
        if self.aside is not None:
            if self._aside_place and self.aside and not joint:
                self.aside[-1].places.append(Place(self._aside_place, phrase, describes=True))
            else:
                self.aside.append(phrase)
            self._aside_place = ""
        elif place and place.phrase is None and not joint:
            place.phrase = phrase
        elif last and joint == "or":
            last.alternatives.append(phrase)
        elif last and joint and place and place.is_room and phrase.is_room:
            last.alternatives.append(phrase)  # "in the hall and the kitchen"
            last.is_every = True
        elif place and place.how == "with" and joint and not (last and last.is_abstract):
            group.places.append(Place("with", phrase))
        elif group.things and (group.ends_with_place or (group.state and has_own_state)):
            self.clause.groups.append(Group([phrase]))
        elif group.things and group.state and not joint:
            group.places.append(Place("in", phrase))
        else:
            group.things.append(phrase)
