"""Orders that run an appliance on things: heat, toast, brew, wash."""

from modules.tasks.search._stops import Refusal
from modules.tasks.search.grounding._choosing import cannot_flip, cannot_grab, choose, choose_place
from modules.tasks.search.grounding._context import Context, Referent, absent
from modules.tasks.search.grounding._moving import loose_things, put
from modules.tasks.search.grounding._referring import refer
from modules.tasks.search.grounding._roles import Move
from modules.tasks.search.reading import Place, is_a
from modules.tasks.world import Goal, treatment
from verbalizer.english import sentence

APPLIANCES = {
    "heat": ("microwave", "stove"),
    "microwave": ("microwave",),
    "bake": ("stove", "microwave"),
    "toast": ("toaster",),
    "brew": ("coffee maker",),
    "wash": ("dishwasher", "washing machine", "sink"),
    "rinse": ("sink",),
}


def treat(context: Context, move: Move, verb: str) -> None:
    """Heats, toasts or washes, in the appliance that is named or else in the obvious one."""
    places = [*move.sources, *filter(None, [move.destination])]
    tools = [place for place in places if place.how != "from" and _is_tool(context, place, verb)]
    sources = [place for place in places if place not in tools and place.how != "with"]
    for referent in loose_things(context, Move(move.things, sources)):
        if all(cannot_grab(context, thing) for thing in referent.things):
            raise Refusal(sentence(f"I cannot {verb} {context.scene[referent.things[0]].phrase}"))
        place = tools[-1] if tools else _obvious_tool(context, referent, verb)
        assert place.phrase
        _treat_one(context, referent, place, refer(context, place.phrase, [], lambda _: True)[0])
        context.carried = [each for each in context.carried if each is not referent]


def _is_tool(context: Context, place: Place, verb: str) -> bool:
    phrase = place.phrase
    if phrase is None or phrase.noun is None or place.describes:
        return False
    names = [context.scene[thing].class_name for thing in phrase.things] or [phrase.noun.text]
    return any(treatment(name) or is_a(name, *APPLIANCES[verb]) for name in names)


def _obvious_tool(context: Context, referent: Referent, verb: str) -> Place:
    names, name = APPLIANCES[verb], context.scene[referent.things[0]].class_name
    for place in reversed(context.places):  # "Put it in the oven and heat it"
        if is_a(context.scene[place.things[0]].class_name, *names):
            return Place("in", context.named(context.scene[place.things[0]].name))
    if verb == "wash" and is_a(name, "textile", "clothing"):
        names = ("washing machine",)
    elif verb == "wash":
        names = ("dishwasher", "sink") if is_a(name, "tableware", "cookware") else ("sink",)
    phrases = [context.named(each) for each in names]
    if not (present := [phrase for phrase in phrases if phrase.things]):
        raise absent(phrases[0])
    return Place("in", present[0])


def _treat_one(context: Context, referent: Referent, place: Place, tool: Referent) -> None:
    scene = context.scene
    gained = treatment(scene[tool.things[0]].class_name)
    is_hob = place.how in ("on", "top") and gained == "BAKED"
    if gained is None or is_hob:
        context.mentions.append([tool])
        put(context, [referent], Place("top" if is_hob else "in", tool.phrase))
        _run_over(context, tool.things[0], is_hob)
        return

    def is_outside(thing: int) -> bool:
        return set(tool.things).isdisjoint(context.hosts(thing))

    things = choose(context, referent, lambda thing: cannot_grab(context, thing), is_outside)
    holders = [host for host in context.hosts(things[0]) if host in tool.things]
    tool.chosen = tool.chosen or holders[:1]
    appliance = choose_place(context, tool, things)[0]
    if reason := cannot_flip(context, appliance, "SwitchOn"):
        raise Refusal(reason)
    context.want(Goal(tuple(things), gained, (appliance,), len(things)))
    context.imagine(things, "INSIDE", appliance)
    context.mention_place(tool)


def _run_over(context: Context, fixture: int, is_hob: bool) -> None:
    """A hob is switched on; at a sink the tap runs for a moment."""
    if is_hob:
        context.want(Goal((fixture,), "ON"))
        return
    faucet = context.named("faucet")
    taps = [tap for tap in faucet.things if context.room_of(tap) == context.room_of(fixture)]
    if not taps:
        raise absent(faucet, f"by {context.scene[fixture].phrase}")
    context.want(Goal((taps[0],), "ON"))
    context.want(Goal((taps[0],), "OFF"))
