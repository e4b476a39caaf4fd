"""Runs of tokens become noun phrases."""

from collections.abc import Sequence
from dataclasses import replace

from modules.tasks.search.reading._names import Noun, SceneNames
from modules.tasks.search.reading._structure import Phrase, Place
from modules.tasks.search.reading._tagging import DETERMINERS, Token
from modules.tasks.search.reading._vocabulary import grammar, household

_TABLEWARE = frozenset({"plate", "bowl", "cup", "glass", "dish", "pot"})
_SPREADS = frozenset({"meal", "feast", "spread", "selection", "assortment"})
_TERSE = 5
_SEPARATORS = ("and", "comma", "or")


Item = Token | Phrase


def chunk(tokens: Sequence[Token], names: SceneNames) -> list[Item]:
    items: list[Item] = []
    # In a long text that names nothing here, any likeness of a word to a thing is chance.
    is_domestic = len(tokens) <= _TERSE or any(token.noun and token.noun.tiers for token in tokens)
    start = 0
    while start < len(tokens):
        end = _phrase_end(tokens, start)
        if end > start:
            previous = tokens[start - 1].kind if start else "start"
            following = tokens[end].kind if end < len(tokens) else "stop"
            run = _with_guess(tokens[start:end], previous, following, names, is_domestic)
            if run and run[0].text == "both" and following == "and" and _is_singular(run):
                run = run[1:]  # "both the pie and the plum"
            if run:
                items += _phrases(run, previous, names)
            elif previous == "which":
                items.pop()  # "the plates that are dirty" is complete
        elif tokens[start].kind == "pronoun":
            items.append(Phrase(is_definite=True, is_plural=tokens[start].value == "many"))
        else:
            items.append(tokens[start])
        start = max(end, start + 1)
    items = _joined(items, names)
    for item in items:
        if isinstance(item, Phrase) and item.noun:
            item.is_loose = _is_portable(item.noun, names)
    return items


def _is_singular(run: Sequence[Token]) -> bool:
    return run[-1].noun is not None and not run[-1].noun.is_plural


def _phrase_end(tokens: Sequence[Token], start: int) -> int:
    end = start
    while end < len(tokens) and (
        tokens[end].kind in DETERMINERS
        or (tokens[end].kind == "word" and end > start and _leads_on(tokens, end))
        or (tokens[end].text == "of" and end > start)
    ):
        end += 1
    if start < end < len(tokens) and tokens[end].kind == "pronoun":
        return end + 1
    while end < len(tokens) and tokens[end].kind in ("noun", "word"):
        end += 1
    is_one = end < len(tokens) and tokens[end].text == "one" and end > start
    after = tokens[end + 1].kind if end + 1 < len(tokens) else "stop"
    return end + (is_one and after not in ("noun", "word"))


def _leads_on(tokens: Sequence[Token], index: int) -> bool:
    """ "the nice other mug"."""
    return index + 1 < len(tokens) and tokens[index + 1].kind == "other"


def _with_guess(
    run: Sequence[Token], previous: str, following: str, names: SceneNames, is_domestic: bool
) -> Sequence[Token]:
    """Unknown words are a name if they stand where one belongs. Otherwise the run is dropped."""
    unknown = [token.text for token in run if token.kind == "word"]
    if not unknown or any(token.noun for token in run) or run[-1].text == "one":
        return run
    is_bare, text = len(unknown) == len(run), " ".join(unknown)
    is_listed = previous in ("verb", "place", "me", "colon", *_SEPARATORS)
    if is_bare and not (is_listed and following in ("place", "stop", "state", *_SEPARATORS)):
        return []
    noun = names.guess(text) if is_domestic else Noun(text, is_known=False)
    # A common word that is no thing ("nice and neat") is no item of a list, as a rare one is.
    is_stray = is_bare and previous in _SEPARATORS and not noun.is_known
    return (
        [] if is_stray and names.guesser.is_word(unknown[-1]) else [*run, Token("noun", noun=noun)]
    )


def _phrases(run: Sequence[Token], previous: str, names: SceneNames) -> list[Phrase]:
    kinds = [token.kind for token in run]
    numbers = [int(token.value) for token in run if token.kind == "number"]
    phrase = Phrase(
        count=numbers[0] if numbers else 1 if "a" in kinds else None,
        is_every="all" in kinds and not numbers,
        is_definite="the" in kinds
        or run[0].text.startswith("both")
        or ("all" in kinds[:1] and bool(numbers)),
        is_bare=DETERMINERS.isdisjoint(kinds),
        is_other="other" in kinds or any(token.value == "other" for token in run),
        is_listed=previous == "and",
        qualities=tuple(token.text for token in run if token.kind == "word"),
    )
    nouns = [token.noun for token in run if token.noun]
    if run[-1].text == "one" and len(run) > 1:
        nouns.append(Noun("one"))
        phrase.count = None
    if phrase.is_other and all(noun.key in grammar().vague and not noun.tiers for noun in nouns):
        is_plural = phrase.is_every or (phrase.count or 1) > 1 or any(n.is_plural for n in nouns)
        return [replace(phrase, noun=Noun("one"), is_share=True, is_plural=is_plural)]
    if not nouns:
        phrase.is_plural = (phrase.count or 1) > 1 or run[-1].text not in ("this", "that", "it")
        return [phrase]
    phrase.qualities += tuple(noun.text for noun in nouns[:-1])
    first, *others = _heads(nouns, run, names, is_place=previous == "place")
    made = [replace(phrase, noun=first[0], places=first[1])]
    made += [Phrase(noun, is_bare=True, places=places) for noun, places in others]
    for each in made:
        each.is_plural = each.noun is not None and each.noun.is_plural and each.count != 1
    if "some" in kinds and not numbers:
        made[0].is_definite, made[0].count = False, None
        made[0].qualities += ("some",)
    return made


def _heads(
    nouns: Sequence[Noun], run: Sequence[Token], names: SceneNames, *, is_place: bool
) -> list[tuple[Noun, list[Place]]]:
    """Nouns in a row are one compound, or a list without its commas."""
    roles = grammar()
    is_bare = run[0].kind not in DETERMINERS
    is_list = is_bare and not is_place
    is_vessel = not is_bare and nouns[-1].key in _TABLEWARE | {"box"}  # "in the desk bowl"
    heads: list[tuple[Noun, list[Place]]] = [(nouns[0], [])]
    for noun in nouns[1:]:
        last, places = heads[-1]
        is_portable = [_is_portable(each, names) for each in (last, noun)]
        if last.is_room and not noun.is_room:
            if noun.key != "area":
                heads[-1] = (noun, [Place("in", Phrase(last, is_definite=True), describes=True)])
        elif last.tiers and (
            (noun.key in roles.parts and not is_portable[0] and noun.key != "switch")
            or (noun.key in roles.portions and is_portable[0] and not _is_tableware(noun))
            or (not noun.tiers and noun.key in roles.vague | roles.abstract | roles.parts)
        ):
            if noun.is_plural and not last.is_plural:
                heads[-1] = (replace(last, text=f"{last.text}s"), places)
        elif not last.tiers and noun.key in roles.portions - _TABLEWARE - roles.parts:
            continue  # "the beer cans" are absent if beer is
        elif is_portable[0] and not last.is_kind and (is_portable[1] or (is_list and noun.tiers)):
            heads.append((noun, []))
        elif is_place and last.tiers and is_portable == [False, True] and not is_vessel:
            heads.append((noun, []))  # "pie in fridge plum on desk"
        else:
            near = [Place("near", Phrase(last), describes=True)] if last.tiers else []
            heads[-1] = (noun, places if is_portable[0] else places + near)
    if len(heads) == 1 and heads[0][0].is_room and len(run) > 1:
        # "the small meeting room" may be a room's own name, or narrow it down.
        said = " ".join(token.text for token in run if token.kind in ("noun", "word"))
        if said != heads[0][0].text and (room := names.room(said)).tiers:
            return [(room, [])]
    return heads


def _is_tableware(noun: Noun) -> bool:
    return noun.key in ("plate", "bowl") and bool(noun.tiers)


def _is_portable(noun: Noun, names: SceneNames) -> bool:
    return any("GRABBABLE" in names.scene[thing].properties for thing in noun.things)


def _joined(items: Sequence[Item], names: SceneNames) -> list[Item]:
    """Joins "a bottle of wine", "the door of the fridge" and "apples x 2"."""
    roles = grammar()
    joined: list[Item] = []
    for item in items:
        last = joined[-1] if joined else None
        whole = joined[-2] if len(joined) > 1 else None
        is_of = isinstance(last, Token) and last.value == "of"
        if isinstance(item, Phrase) and isinstance(whole, Phrase) and is_of:
            is_measure = whole.has_role(roles.portions) or (whole.noun and not whole.noun.is_known)
            if is_measure and not item.is_room:
                count = whole.count if whole.noun and whole.noun.key != "pair" else None
                is_plural = whole.is_plural or (item.is_plural and count is None)
                joined[-2:] = [replace(whole, noun=item.noun, count=count, is_plural=is_plural)]
                continue
            is_spread = whole.is_kind or whole.has_role(_SPREADS)  # "a snack of pie and juice"
            is_general = is_spread and (item.count == 1 or (item.is_bare and not whole.is_room))
            if (
                whole.is_part or whole.is_idle or whole.is_vague or is_general
            ) and not item.is_room:
                joined[-2:] = [item]
                continue
            whole.places.append(Place("in", item, describes=True))
            joined.pop()
        elif isinstance(item, Phrase) and item.noun is None and item.count:
            if isinstance(last, Phrase) and last.noun and not item.is_definite:
                last.count = item.count
            elif item.is_definite:
                joined.append(item)
            else:  # "... and two on the desk"
                several = item.count > 1
                joined.append(replace(item, noun=Noun("one"), is_share=True, is_plural=several))
        else:
            if isinstance(item, Phrase) and isinstance(whole, Phrase) and isinstance(last, Token):
                _share_head(whole, last, item, names)
            joined.append(item)
    return joined


def _share_head(first: Phrase, joint: Token, second: Phrase, names: SceneNames) -> None:
    """ "a wine and water glass" are two glasses."""
    if not (first.noun and second.noun and second.is_bare and joint.kind in ("and", "or")):
        return
    *front, head = second.noun.text.split()
    whole = names.noun(f"{first.noun.text} {head}") if front else None
    if whole and whole.tiers and whole.key in household().classes and whole.things != first.things:
        first.noun = whole
        first.count = second.count = first.count or 1
        second.is_plural = False
