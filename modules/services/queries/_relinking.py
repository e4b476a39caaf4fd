"""A name is a place or a thing by what it is linked to, whatever the sentence made of it."""

from modules.protocols.meaning import Span, Term
from modules.services.names import linker_of
from modules.services.names.lexicon import is_place_word, lexicon, thing_key
from modules.services.names.places import name_key
from modules.services.names.words import closeness, plain_words, sound
from modules.services.queries._context import Context
from modules.services.queries._places import is_kind_of_place
from modules.services.queries._things import labels_of, match_thing
from modules.services.queries._tours import names_tours

_AT_A_THING = ("where", "way", "way_length", "from", "after", "before", "next_place", "between")
"""Where a thing may stand for its place. What is in a suitcase is not what is in its room."""
_FOLLOW_UPS = ("same", "choose")
_TAKING_EITHER = (*_FOLLOW_UPS, "what", "seen", "after", "before", "next_place", "previous_place")
_SOUNDS_ALIKE = 0.79


def relinked(term: Term, context: Context) -> Term:
    if not context.memory.tours:
        return term
    if term.op == "place":
        return term if len(term.span.places) == 1 else _sibling(term.span, context) or term
    if term.op == "unknown" and _is_misheard(term.span, context, is_homophone=True):
        return Term("has", (Term("thing", term.args),))
    if term.op == "choose" and not term.terms and (sibling := _sibling(term.span, context)):
        return Term("choose", (term.span, sibling))
    term = _as_place(term, context)
    args = tuple(_part(arg, term, context) if isinstance(arg, Term) else arg for arg in term.args)
    is_sighting = any(isinstance(arg, Term) and arg.op == "thing" for arg in args)
    return Term("seen" if term.op == "visited" and is_sighting else term.op, args)


def _part(part: Term, parent: Term, context: Context) -> Term:
    if part.op == "place" and _is_a_thing(part.span, context):
        thing = Term("thing", part.args)
        if parent.op in _AT_A_THING:
            return Term("has", (thing,))
        if parent.op in (*_FOLLOW_UPS, "seen", "visited") and not parent.parts("things"):
            return thing
    if part.op in ("thing", "amount") and parent.op in _FOLLOW_UPS:
        before = context.focus.question
        has_bound = before and any(term.type == "bound" for term in before.walk())
        if not has_bound and (sibling := _sibling(part.span, context)):
            return sibling
    is_free = parent.op != "seen" or not parent.parts("scope")
    if part.op == "thing" and parent.op in _TAKING_EITHER and is_free:
        return _place_named(part.span, context, is_whole=True) or part
    return part


def _as_place(term: Term, context: Context) -> Term:
    """ "Did you see the kitchen?" asks whether we were there."""
    things = term.parts("things")
    takes_it = term.op in ("has", "seen", "when_seen", "way", "way_length", "describe")
    if not takes_it or [thing.op for thing in things] != ["thing"]:
        return term
    if not (name := _place_named(things[0].span, context, is_whole=False)):
        return term
    rest = [t for t in term.terms if t is not things[0]]
    if term.op == "seen" and not all(t.op == "now" or names_tours(t) for t in rest):
        return term
    op = {"seen": "visited", "when_seen": "when_entered"}.get(term.op, term.op)
    return name if op == "has" else Term(op, (name, *rest))


def _place_named(span: Span, context: Context, *, is_whole: bool) -> Term | None:
    """Unless `is_whole`, a word for a kind of place will do."""
    text, said, linker = span.text, plain_words(span.text), linker_of(context.memory)
    is_name = any(found.end - found.start == len(said) for found in linker.find(said))
    is_kind = is_place_word(text) and (linker.link(text) or thing_key(text) not in lexicon().names)
    is_place = is_name or (is_kind and not is_whole)
    if not is_place or match_thing(span, context.memory.tours[-1:], context).labels:
        return None
    return Term("place", (Span(text, linker.link(text)),))


def _is_a_thing(name: Span, context: Context) -> bool:
    if name.places or is_kind_of_place(name.text):
        return False
    key, labels = thing_key(name.text), labels_of(context.memory.tours[-1])
    return key in lexicon().names or key in map(thing_key, labels) or _is_misheard(name, context)


def _is_misheard(name: Span, context: Context, *, is_homophone: bool = False) -> bool:
    """Whether it sounds like a thing that the tour saw. Short words are alike too easily."""
    key, labels = thing_key(name.text), map(thing_key, labels_of(context.memory.tours[-1]))
    alike = (label for label in labels if sound(label) == sound(key) or not is_homophone)
    return len(sound(key)) > 2 and any(closeness(key, label) >= _SOUNDS_ALIKE for label in alike)


def _sibling(code: Span, context: Context) -> Term | None:
    """ "5", after a question about classroom 4, is classroom 5, whether or not there is one."""
    key, before = name_key(plain_words(code.text)), context.focus.question
    if len(key) != 1 or not key[0].isdecimal() or before is None:
        return None
    known = filter(None, map(context.memory.places.get, context.focus.places))
    names = [t.span.text for t in before.walk() if t.op == "place"] or [p.name for p in known]
    keys = (name_key(plain_words(name)) for name in names)
    stems = {name[:-1] for name in keys if name[1:] and name[-1].isdecimal()}
    if len(stems) != 1:
        return None
    text = " ".join((*stems.pop(), *key))
    ids = linker_of(context.memory).link(text)
    return Term("place", (Span(text, ids),)) if ids or not code.places else None
