"""From a sentence to an intent: link names, mask them, and let the model give the parts."""

from dataclasses import replace
from itertools import groupby
from typing import cast

from graph_store import Measure
from modules.protocols.intent import Intent, Mention
from modules.services.names import PlaceLinker
from modules.services.names.lexicon import lexicon
from modules.services.names.words import Word, plain_words, words
from modules.understanding._labels import MASK
from modules.understanding._model import UnderstandingModel

MOST_WORDS = 80
_MAY_NAME_A_PLACE = frozenset({"place", "after", "before", "except", "name"})
_FILLERS = frozenset({"the", "um", "uh", "er", "ok", "okay", "so", "now", "please"})
# Acts of one family get much the same reply, so doubt among them is no reason to ask back.
_FAMILIES = (
    {"seen", "what_seen", "where_seen", "certainty", "route", "count_things", "describe"},
    {"visited", "revisited", "seen"},
    {"which_place", "list_places", "summary", "count_places"},
    {"compare_which", "compare_check", "difference", "extreme"},
    {"order_check", "order_which", "which_place"},
    {"amount", "span", "breakdown"},
    {"chat", "greet", "how_are_you", "thanks", "goodbye", "identity", "affirm", "out_of_scope"},
    {"command", "stop"},
    {"same", "name_place"},
)


def parse(
    text: str, linker: PlaceLinker, model: UnderstandingModel, *, on_tour: bool = False
) -> Intent:
    said = words(text)
    if not said:
        return Intent("empty")
    if len(said) > MOST_WORDS or any(len(word.text) > 60 for word in said):
        return Intent("too_long")
    if 2 * sum(word.text.isascii() for word in said) < len(said):
        return Intent("unintelligible", text)
    masked, linked = _mask(said, linker)
    reading = model.read([word.text for word in masked])
    tags = [tag or ("place" if index in linked else "") for index, tag in enumerate(reading.tags)]
    mentions = []
    for start, end in _spans(tags, linked):
        role, phrase = tags[start], text[masked[start].start : masked[end - 1].end]
        places = linked.get(start, ()) if end - start == 1 else ()
        is_exact = bool(places)
        if not places and role in _MAY_NAME_A_PLACE:
            places = linker.link(phrase)
        mentions.append(Mention(role, phrase, places, is_exact))
    if len(mentions) == 1 and _is_bare_name(mentions[0], said):
        role, act = ("name", "name_place") if on_tour else ("place", "same")
        places = mentions[0].places or linker.link(mentions[0].text)
        return Intent(act, text, mentions=(replace(mentions[0], role=role, places=places),))
    act = reading.acts[0][0]
    confidence = max(
        sum(probability for other, probability in reading.acts if other in family)
        for family in ({act}, *_FAMILIES)
        if act in family
    )
    qualifiers = reading.qualifiers
    return Intent(
        act,
        text,
        round(min(confidence, 1.0), 3),
        tuple(mentions),
        cast(Measure, qualifiers["measure"]),
        qualifiers["direction"],
        qualifiers["side"] if qualifiers["measure"] == "turns" else "",
    )


def _is_bare_name(mention: Mention, said: list[Word]) -> bool:
    """Just "kitchen": on a tour it names the place, and otherwise it asks about it."""
    name = plain_words(mention.text)
    is_place = mention.role in ("place", "name") or name in lexicon().same_places
    return is_place and {word.text.replace("'", "") for word in said} - set(name) <= _FILLERS


def _mask(said: list[Word], linker: PlaceLinker) -> tuple[list[Word], dict[int, tuple[str, ...]]]:
    masked: list[Word] = []
    linked, done = {}, 0
    for span in linker.find([word.text for word in said]):
        masked += said[done : span.start]
        linked[len(masked)] = span.places
        masked.append(Word(MASK, said[span.start].start, said[span.end - 1].end))
        done = span.end
    return masked + said[done:], linked


def _spans(tags: list[str], linked: dict[int, tuple[str, ...]]) -> list[tuple[int, int]]:
    """Runs of one tag. Two linked names side by side are two mentions."""
    spans: list[tuple[int, int]] = []
    for tag, run in groupby(range(len(tags)), key=tags.__getitem__):
        indexes = list(run)
        starts = [indexes[0], *[index for index in indexes if index in linked][1:]]
        if tag:
            spans += zip(starts, [*starts[1:], indexes[-1] + 1], strict=True)
    return spans
