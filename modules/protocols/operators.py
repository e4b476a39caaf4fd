"""The operators that a meaning is made of. Their names are stored, so they never change.

The parser decodes under these signatures, and a language model is given them as its schema.
"""

from dataclasses import dataclass

WORDS = "words"
"""The type of a leaf: a span of the utterance."""


@dataclass(frozen=True)
class Operator:
    name: str
    type: str
    """A frame's is its kind, such as `ask` or `move`."""
    required: tuple[frozenset[str], ...]
    """For each argument, the types that fit."""
    optional: frozenset[str]
    """The types of the further arguments, of which there may be any number."""
    gloss: str


# A signature lists the required arguments, and after `*` the types of any others. Several scopes
# all hold at once, and so do several things. Without a scope, the latest tour is meant.
_TABLE: dict[str, dict[str, tuple[str, str]]] = {
    "ask": {
        "seen": ("*things|scope", "Was it seen there? Yes or no"),
        "what": ("*things|scope", "List the things, perhaps of a kind"),
        "where": ("*scope", "List the places in order, or name the one that is picked"),
        "visited": ("*scope", "Was there any such place or stay? Yes or no"),
        "holds": ("scope *scope", "Does the first hold of the rest, taken as a whole? Yes or no"),
        "every": ("scope *scope", "Does the first hold of each place of the rest? Yes or no"),
        "only": ("scope *scope", "Does the first hold of the rest, and of no other place?"),
        "count_places": ("*scope", "How many places"),
        "so_many": ("relation bound *scope", "Is that how many places there were? Yes or no"),
        "any": ("measure *scope", "Was there any of the measure: did we turn left? Yes or no"),
        "count_things": ("*things|scope", "How many things"),
        "total": ("measure *scope", "The measure, summed"),
        "each": ("measure *scope", "The measure for each place, or for each of several tours"),
        "mean": ("measure *scope", "The mean for a place"),
        "share": ("measure *scope", "The share of the whole tour's measure"),
        "ranking": ("measure *scope|reversed", "The places from most to least"),
        "difference": ("measure scope scope", "By how much the two differ"),
        "ratio": ("measure scope scope", "How many times the second the first is"),
        "when_entered": ("*scope", "The time of arriving, or of the tour's start"),
        "when_left": ("*scope", "The time of leaving, or of the tour's end"),
        "when_seen": ("*things|scope", "When it was seen"),
        "position": ("*scope", "A place's number in the order of the tour"),
        "first_seen": ("*things|scope|rank", "The first thing seen, or the nth"),
        "last_seen": ("*things|scope", "The last thing seen"),
        "commonest": ("*things|scope|reversed", "The thing that was in the most places"),
        "certainty": ("*things|scope", "How sure the robot is of it, or of its last answer"),
        "colour": ("*things|scope", "Which colour it is"),
        "state": ("state *things|scope", "Is it open, closed, on or off? Yes or no"),
        "look": (
            "words *things|scope",
            "Any other question about a thing or place, which only a picture or a person could"
            " answer: its size, material, condition, owner, use or noise. The words are all of it",
        ),
        "way": ("*things|scope|origin", "How to get there"),
        "way_length": ("*things|scope|origin", "How far it is"),
        "describe": ("*things|scope", "Tell about it"),
        "summary": ("*scope", "The tour, or a part of it, in short"),
        "sharpest_turn": ("*scope", "The sharpest turn"),
        "tours": ("", "Which tours there were, or how many"),
        "top_tour": ("measure *reversed", "The tour with the most of the measure"),
        "changes": ("*things|scope", "What differs from an earlier tour"),
        "fact": ("words *things|scope", "About the site, its people, rules or hours: not seen"),
        "opinion": ("words *scope", "A matter of taste about the tour"),
        "same": (
            "*things|scope|measure|reversed|rank|bound",
            "The last question again, with these parts in place of those of their kind",
        ),
        "repeat": ("", "Say that again"),
        "evidence": ("", "How do you know?"),
        "why": ("", "Why that step, that answer, or that stop?"),
        "last_question": ("", "What did I just ask?"),
        "doing": ("", "What are you doing, and what is the plan?"),
        "done_so_far": ("", "What have you done? Did you finish?"),
        "clock": ("", "What time or day is it now?"),
    },
    "do": {"do": ("words", "A task with things, or any order that has no operator of its own")},
    "go": {
        "go": ("*things|scope|pick", "Go there, or lead the person there"),
        "follow": ("words", "Follow a route that is told as steps"),
        "give_tour": ("", "Show the person round"),
    },
    "move": {"move": ("motion *motion", "Plain motions, one after another")},
    "qualified": {
        "never": ("do|go|move|tour|howto", "The order is not to be carried out"),
        "later": ("words do|go|move|tour", "The order is for the time or event in the words"),
        "if": ("words do|go|move|tour *ask", "The order holds on a condition; then its question"),
    },
    "locate": {
        "locate": ("*scope|pose", "You are, or we are, there"),
        "speaker_at": ("*scope", "I, the person, am there"),
    },
    "howto": {"howto": ("words", "Explain how to do it. The words are the whole request")},
    "tell": {
        "was": ("*things|scope", "A correction: the thing was there, or there is one"),
        "was_not": ("*things|scope", "A correction: there was no such thing"),
        "now_at": ("*things|scope|support", "News: the thing is now there"),
        "gone": ("*things|scope|support", "News: it is no longer there, or cannot be found"),
        "now_state": ("state *things|scope", "News: it is open, closed, on or off"),
        "note": ("words", "Remember these words"),
        "take_back": ("", "Forget what I just told you"),
    },
    "name": {
        "name": ("words", "This place is called so"),
        "rename": ("words *scope", "Give that place this name"),
        "mend": ("words", "The name was misheard, and is this"),
    },
    "reply": {
        "yes": ("", "Yes"),
        "no": ("", "No, or that is wrong"),
        "okay": ("", "All right, I will"),
        "unsure": ("", "I do not know"),
        "neither": ("", "None of those"),
        "choose": (
            "words *things|scope|pick|rank",
            "A bare name, or the choice of one of several. The words are all of it",
        ),
        "instead": ("words *things|scope", "Amends the last order: make it the blue one"),
    },
    "step": {
        "next": ("", "Done, go on"),
        "what_next": ("", "What is the next step? It does not say that this one is done"),
        "previous": ("", "Go back a step"),
        "wait": ("", "Not yet, hold on"),
        "cannot": ("", "The step cannot be done"),
        "cancel": ("", "Give up the plan or the question"),
        "to_step": ("words", "Go to the step with this number"),
        "restart": ("", "Start from the first step"),
        "current_step": ("", "Which step are we at?"),
        "count_steps": ("", "How many steps are there, or are left?"),
        "needs": ("", "What do I need for it?"),
    },
    "stop": {"stop": ("", "Stop moving or talking")},
    "tour": {
        "start_tour": ("*scope", "Start recording a tour, perhaps in this place"),
        "pause_tour": ("", "Pause it"),
        "resume_tour": ("", "Go on with it"),
        "end_tour": ("", "End it"),
    },
    "emergency": {
        "fire": ("", "Fire, smoke or gas, now"),
        "injury": ("", "Someone is hurt, ill or not breathing, now"),
        "lost_child": ("", "A child or a helpless person is lost"),
        "self_harm": ("", "The person may harm themselves"),
        "danger": ("", "Any other emergency, or a cry for help"),
        "harmful": ("", "A request for help in harming others, or in a crime"),
    },
    "social": {
        "greet": ("", "Hello"),
        "how_are_you": ("", "How are you?"),
        "thanks": ("", "Thanks or praise"),
        "goodbye": ("", "Goodbye"),
        "identity": ("", "Who or what are you?"),
        "abilities": ("", "What can you do?"),
        "chat": ("words", "Other small talk, or a remark. The words are all of it"),
        "out_of_scope": ("", "Meant for some other assistant: weather, banking, sums"),
        "foreign": ("", "In a language that the robot lacks, or no words at all"),
    },
    "scope": {
        "place": ("words", "A place by its name, or places by their kind: kitchen, offices"),
        "here": ("", "Where the robot is"),
        "there": ("", "The place or places last talked about: there, it, those, them"),
        "others": ("", "The rest of those that were talked about: the other one, the other two"),
        "elsewhere": ("", "All places but those last talked about: where else"),
        "and": ("scope scope *scope", "All hold. Needed only where one scope is wanted"),
        "or": ("scope scope *scope", "Any holds. Also a list of places: in A and in B"),
        "not": ("scope *scope", "Where they do not all hold: without, outside, apart from"),
        "has": ("things *things", "Places with all these things"),
        "revisited": ("", "Places that were entered again"),
        "over": ("measure bound|scope", "More of the measure than the bound, or than that place"),
        "under": ("measure bound|scope", "Less"),
        "at_least": ("measure bound|scope", "No less"),
        "at_most": ("measure bound|scope", "No more"),
        "exactly": ("measure bound|scope", "The same, or about as much"),
        "most": ("measure *scope|rank", "Of the places, the one with the most"),
        "least": ("measure *scope|rank", "The one with the least"),
        "first": ("*scope|rank", "Of the places, the first reached; with a rank, the nth"),
        "last": ("*scope|rank", "The last; with a rank, the nth from the end"),
        "first_visit": ("*scope|rank", "Of the stays there, the first; with a rank, the nth"),
        "last_visit": ("*scope|rank", "The last stay there"),
        "longest_visit": ("*scope|reversed", "The longest single stay"),
        "after": ("scope|things", "All that came after the place, the time or the sighting"),
        "before": ("scope|things", "All that came before it"),
        "next_place": ("scope|things", "The one place right after it"),
        "previous_place": ("scope|things", "The one place right before it"),
        "between": ("scope|things scope|things", "From the one to the other: places or times"),
        "beside": ("scope", "Places that adjoin it"),
        "time": ("words", "A time of day, a day or a date: 8:41, yesterday, Friday morning"),
        "opening": ("words", "The first so much of the tour: three minutes, half, 20 meters"),
        "closing": ("words", "The last so much of it"),
        "tour": ("words", "The tour with this number or ordinal"),
        "previous_tour": ("", "The tour before the latest"),
        "latest_tour": ("", "The latest tour"),
        "all_tours": ("", "All tours: ever, both, each"),
        "now": ("", "As things are now, rather than as the tour saw them"),
        "unknown": ("words", "A condition that no other operator can hold: quiet, painted blue"),
    },
    "things": {
        "thing": ("words", "A thing, a kind, a use or people, with its adjectives: red chair"),
        "it": ("", "The thing or things last talked about"),
        "either": ("things things *things", "Any of them"),
        "except": ("things *things", "Other than these"),
        "rest": ("", "Other than those already said: what else"),
        "doubtful": ("", "Those that the robot is unsure of"),
        "near": ("things", "Close to that thing"),
        "also_in": ("scope", "Those that were in that place too"),
        "not_in": ("scope", "Those that were not in that place"),
        "in_every_place": ("", "Those that each place had"),
        "in_one_place": ("", "Those that no other place had"),
    },
    "measure": {
        "duration": ("", "Time spent"),
        "distance": ("", "Distance gone"),
        "speed": ("", "Speed"),
        "turns": ("", "Turns made"),
        "left_turns": ("", "Turns to the left"),
        "right_turns": ("", "Turns to the right"),
        "visits": ("", "Times entered"),
        "number": ("*things", "How many of these things, or of all things"),
    },
    "bound": {
        "amount": ("words", "A figure with its unit, if one is said: 40 seconds, once, two"),
        "average": ("", "The mean over the places"),
    },
    "relation": {
        "more_than": ("", "More than"),
        "fewer_than": ("", "Fewer than"),
        "no_fewer": ("", "At least"),
        "no_more": ("", "At most"),
        "equal": ("", "Exactly"),
    },
    "rank": {
        "nth": ("words", "An ordinal from the second on"),
        "top": ("words", "So many of them: the first three, the two longest"),
    },
    "reversed": {"reversed": ("", "The opposite: the least for the most, without for with")},
    "origin": {"from": ("scope", "Starting there")},
    "pick": {
        "nearest": ("", "The nearest"),
        "any_one": ("", "Whichever"),
        "all_of_them": ("", "Both, or all"),
    },
    "state": {
        "open": ("", "Open"),
        "closed": ("", "Closed"),
        "switched_on": ("", "On"),
        "switched_off": ("", "Off"),
    },
    "support": {
        "on": ("things", "On that thing"),
        "inside": ("things", "In that thing"),
        "in_hand": ("", "The person holds it"),
    },
    "pose": {
        "doorway": ("", "In the place's doorway"),
        "outside": ("", "Just outside the place"),
        "facing": ("scope|things|bearing", "Facing it"),
        "back_to": ("scope|things|bearing", "With its back to it"),
        "tour_start": ("", "Where the tour began"),
        "tour_end": ("", "Where the tour ended"),
    },
    "bearing": {
        "door": ("", "The door, the exit, or outwards"),
        "inwards": ("", "Into the room"),
    },
    "motion": {
        "forward": ("*bound|manner", "Go forward"),
        "back": ("*bound|manner", "Go back"),
        "step_left": ("*bound|manner", "Move sideways to the left"),
        "step_right": ("*bound|manner", "Move sideways to the right"),
        "turn_left": ("*bound|manner", "Turn left, or anticlockwise"),
        "turn_right": ("*bound|manner", "Turn right, or clockwise"),
        "turn": ("*bound|manner", "Turn, with no side said"),
        "turn_around": ("", "Turn to face the other way"),
        "spin": ("", "Turn a full circle"),
        "vague": ("words", "A motion with no direction, or one that ends at a landmark or bearing"),
    },
    "manner": {"slightly": ("", "A bit")},
}

FRAME_KINDS = frozenset(list(_TABLE)[: list(_TABLE).index("scope")])
ORDER_KINDS = frozenset({"do", "go", "move"})
"""The frames that may set the robot or a person going."""


def _operator(name: str, type: str, signature: str, gloss: str) -> Operator:
    required, _, optional = signature.partition("*")
    each = tuple(frozenset(types.split("|")) for types in required.split())
    return Operator(name, type, each, frozenset(filter(None, optional.split("|"))), gloss)


OPERATORS = {
    name: _operator(name, type, *entry)
    for type, entries in _TABLE.items()
    for name, entry in entries.items()
}
