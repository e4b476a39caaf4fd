"""Whether a language model's sentence may be spoken. What cannot be verified may not."""

import re
from collections.abc import Sequence

from graph_store import Memory, Place, Sighting, Visits
from modules.dialogue.phrasing._claims import Claim, claims_in, main_name
from modules.services.names.lexicon import lexicon
from modules.services.speakable import sentences
from verbalizer import figures

_OBSERVING = frozenset(
    "see saw seen spot spotted notice noticed observe observed find found visit visited went"
    " pass passed enter entered contains contained upstairs downstairs floor room rooms".split()
)
_COMPANY = frozenset({"person", "visitor", "guest"})
"""Small talk is about these without claiming to have seen any."""
# Words that assert nothing about the building, and so may stand in a sentence that does.
_NEUTRAL = _OBSERVING | frozenset(
    "a an the i i'm i've we we've you you're it it's its my our your me us that this there here"
    " and but or so as also too just yes well oh in into at on of to for from with during by about"
    " around through was were is are am be been being have has had having did do does can could"
    " would will some any one all which what where because since while when how very really quite"
    " spent spend stayed stay traveled travelled walked moved covered took go came come made make"
    " tour place places area areas time times total whole thing things kind kinds sure think"
    " thought remember recall believe like liked love loved enjoy enjoyed favorite favourite best"
    " good nice great lovely interesting pleasant recommend choose pick suggest seemed say"
    " seconds second minutes minute meters meter metres metre degrees different over".split()
)
_NEUTRAL -= {"upstairs", "downstairs", "floor"}


def _values(claims: Sequence[Claim], kind: str) -> list[str | Place]:
    return [claim.value for claim in claims if claim.kind == kind]


def is_true(sentence: str, memory: Memory, about: Sequence[Place] = ()) -> bool:
    """`about` is what the sentence is taken to be about if it names no place."""
    claims = claims_in(sentence, memory)
    said = _values(claims, "word")
    places = [value for value in _values(claims, "place") if isinstance(value, Place)]
    things, numbers = _values(claims, "thing"), _values(claims, "figure")
    if _values(claims, "unknown place"):
        return False
    points_at_something = {"there", "here"} & set(said) and {"a", "an", "some"} & set(said)
    scenery = set(things) - _COMPANY
    if not (places or scenery or numbers or points_at_something or _OBSERVING & set(said)):
        return True
    if not _NEUTRAL.issuperset(said) or _values(claims, "relation") or not memory.tours:
        return False
    everywhere = Visits.of(memory.tours[-1])
    scopes = [everywhere.in_places([place]) for place in places or about] or [everywhere]
    is_denial = bool(_values(claims, "negation"))
    if not all(scopes) or (is_denial and (numbers or not things)):
        return False
    is_hedged = bool(_values(claims, "doubt"))
    # With several places it is unclear what goes with which, so all must hold of each.
    return all(
        all(_holds(_sightings(scope, str(thing)), is_denial, is_hedged) for thing in things)
        and _are_figures_of(scope, [str(number) for number in numbers], memory)
        for scope in scopes
    )


def _sightings(scope: Visits, thing: str) -> list[Sighting]:
    return [
        sighting
        for sighting in scope.sightings()
        if thing in (main_name(sighting.label), *lexicon().kinds.get(main_name(sighting.label), ()))
    ]


def _holds(found: list[Sighting], is_denial: bool, is_hedged: bool) -> bool:
    if is_denial:
        return not found
    return any((s.is_certain or is_hedged) and not s.told_by for s in found)


def _are_figures_of(scope: Visits, numbers: list[str], memory: Memory) -> bool:
    true = [figures.duration(scope.total("time") or 0)]
    if (metres := scope.total("distance")) is not None:
        true += [figures.distance(metres, precise=precise) for precise in (True, False)]
    true.append(figures.moment(scope.tour, scope.items[0].start))
    groups = [_values(claims_in(text, memory), "figure") for text in true]
    # "1 minute 24 seconds" is true only as a whole.
    spoken = [group for group in groups if all(number in numbers for number in group)]
    return all(any(number in group for group in spoken) for number in numbers)


def says_the_same(sentence: str, original: str, memory: Memory) -> bool:
    """The same claims in the same order, and no new word that could assert anything."""
    new, old = claims_in(sentence, memory), claims_in(original, memory)
    if not set(_values(new, "word")) <= _NEUTRAL | set(_values(old, "word")):
        return False
    if _verdict(original) not in (None, _verdict(sentence)):
        return False
    new, old = ([claim for claim in claims if claim.kind != "word"] for claims in (new, old))
    if len(_values(old, "place")) == 1 and not _values(old, "relation"):
        # A lone place may move within its sentence.
        new, old = (
            sorted(claims, key=lambda claim: claim.kind != "place") for claims in (new, old)
        )
    return new == old


def _verdict(sentence: str) -> str | None:
    found = re.match(r"(yes|no|maybe)\b", sentence, re.IGNORECASE)
    return found[1].lower() if found else None


def checked_rewording(text: str, original: str, memory: Memory) -> tuple[str, list[str]]:
    """What to say, and the sentences that were replaced by the original's."""
    new, old = sentences(text), sentences(original)
    if len(new) != len(old):
        new, old = [text], [original]
    verdicts = [bool(n) and says_the_same(n, o, memory) for n, o in zip(new, old, strict=True)]
    said = [n if is_same else o for n, o, is_same in zip(new, old, verdicts, strict=True)]
    return " ".join(said), [n for n, is_same in zip(new, verdicts, strict=True) if not is_same]
