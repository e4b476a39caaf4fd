"""Phrases and tokens become clauses. Reading never fails: what fits nowhere is passed over."""

from collections.abc import Sequence

from modules.tasks.search.reading._drafting import SWITCHING, Draft
from modules.tasks.search.reading._phrases import Item
from modules.tasks.search.reading._structure import Clause, Mood, Phrase
from modules.tasks.search.reading._tagging import Token

_MOODS: dict[str, Mood] = {
    "after": "aside",
    "before": "aside",
    "purpose": "aside",
    "if": "condition",
    "why": "remark",
    "question": "remark",
    "not": "negated",
    "telling": "statement",
}
_LIGHT_VERBS = (None, "want", "ensure", "be", "belong")  # a later verb takes their place
_DELEGATED = ("want", "put", "turn", "get", "bring", "open", "close")  # "I need to put..."


def read_clauses(items: Sequence[Item]) -> list[Clause]:
    draft = Draft()
    for item, following in zip(items, [*items[1:], Token("stop")], strict=False):
        if isinstance(item, Phrase):
            if _is_new_subject(draft, item, following):
                draft.begin()
            draft.add_phrase(item, following)
        elif item.kind == "stop":
            draft.sentence += 1
            draft.begin("stop")
        elif item.kind in ("and", "comma", "or", "colon"):
            _separator(draft, item, following)
        elif item.kind == "verb":
            _verb(draft, item)
        elif item.kind in ("be", "must"):
            _copula(draft, item)
        elif item.kind == "state":
            draft.add_state(item.value)
        elif item.kind in ("place", "there"):
            draft.add_place(item, following)
        elif item.kind in ("i", "you"):
            _subject(draft, item)
        elif item.kind in (*_MOODS, "then", "earlier", "instead", "except", "like"):
            _connective(draft, item, following)
        else:
            _marker(draft, item)
    return [clause for clause in draft.clauses if clause.has_content]


def _is_new_subject(draft: Draft, phrase: Phrase, following: Item) -> bool:
    """ "get a pie and a plum they go in the fridge"."""
    is_awaited = any(place.phrase is None for place in draft.group.places[-1:]) and not draft.joint
    if phrase.noun or is_awaited or not draft.clause.things or isinstance(following, Phrase):
        return False
    is_told = following.form == "s" or (phrase.is_plural and following.value in ("go", "belong"))
    return following.kind == "verb" and is_told


def _separator(draft: Draft, token: Token, following: Item) -> None:
    clause, group = draft.clause, draft.group
    is_side_clause = clause.mood in ("condition", "remark", "statement") or clause.verb == "chat"
    is_small_talk = clause.verb == "be" and all(p.is_idle or not p.noun for p in clause.things)
    if clause.mood in ("aside", "negated") and clause.has_content and not is_small_talk:
        # "When you get a minute,", "No rush,"
        is_small_talk = all(phrase.is_idle or phrase.is_unknown for phrase in clause.phrases)
        is_side_clause |= is_small_talk
    is_listing = isinstance(following, Phrase) and bool(group.things) and not group.places
    is_break = token.kind == "comma" or (token.kind == "colon" and is_small_talk)
    if is_side_clause and clause.has_content and is_break and (is_small_talk or not is_listing):
        draft.begin()
    draft.joint = token.kind if token.kind != "comma" else draft.joint or "comma"
    draft.describes = False
    clause.has_colon |= token.kind == "colon"


def _marker(draft: Draft, token: Token) -> None:
    draft.describes |= token.kind == "which"
    draft.clause.is_request |= token.kind == "ask"
    draft.clause.is_for_speaker |= token.kind == "me"
    if token.kind in ("particle", "alone"):
        draft.clause.particles.add("alone" if token.kind == "alone" else token.value or token.text)


def _connective(draft: Draft, token: Token, following: Item) -> None:
    clause, kind = draft.clause, token.kind
    is_open = clause.verb in _LIGHT_VERBS and not clause.places
    if kind == "not" and isinstance(following, Phrase) and clause.things:
        kind = "except"
    if kind in ("except", "like"):
        for last in clause.things[-1:]:
            draft.aside = last.exceptions if kind == "except" else last.examples
    elif kind == "purpose" and clause.subject == "i" and clause.verb == "be":
        draft.begin(kind, "wish")  # "I'm trying to sleep"
        draft.clause.subject = "i"
    elif is_open and (kind == "purpose" or (kind == "then" and clause.verb == "belong")):
        return  # "I want you to", "it should then be"
    elif kind == "not" and clause.verb in _LIGHT_VERBS and not (draft.joint and clause.things):
        clause.is_request |= token.text in ("shouldnt", "mustnt")
        clause.mood = "negated" if clause.mood in ("order", "aside") else "remark"
    elif kind in _MOODS:
        is_reported = kind == "purpose" and clause.mood in ("negated", "remark")
        draft.begin(kind, clause.mood if is_reported else _MOODS[kind])
    else:
        if kind != "then" or clause.verb is None or not isinstance(following, Phrase):
            draft.begin(kind)
        draft.joint = "and"


def _subject(draft: Draft, token: Token) -> None:
    clause = draft.clause
    if token.kind == "you" and clause.verb == "want" and not any(clause.groups):
        clause.verb = None
    elif clause.verb is not None or (clause.things and token.kind == "i"):
        draft.begin()
    clause = draft.clause
    if token.kind == "you" and clause.link in ("if", "why"):
        clause.mood = "order" if clause.link == "why" else "aside"
    clause.subject = token.kind
    clause.is_request |= token.text in ("ill", "id", "wed")
    if token.value == "be":
        clause.verb, clause.mood = "be", "statement"


def _verb(draft: Draft, token: Token) -> None:
    clause = draft.clause
    if token.form in ("ed", "ing") and clause.verb not in _LIGHT_VERBS and not draft.joint:
        is_result = clause.verb == "keep" or (
            clause.verb == "get" and token.value not in ("put", "keep", "find")
        )
        is_new = token.value in SWITCHING and token.form == "ed" and len(clause.groups) > 1
        if is_new and (subject := draft.take_subject()):  # "... and the dishwasher turned on"
            draft.begin("and")
            draft.group.things, draft.clause.verb = subject, "belong"
        elif clause.things and not is_result:
            draft.describes = True  # "the mug left on the desk"
            return
        elif clause.things:
            clause.verb = "want"  # "get the plates washed"
    clause = draft.clause
    if _is_happening(draft, token):
        clause.mood = "remark"
    elif not _continues(draft, token):
        _next_clause(draft, token)
    elif clause.mood == "statement":
        if clause.subject != "i" or token.form != "base":
            return
        clause.mood = "order"  # "I have to put..."
    elif clause.verb == "want" and token.text == "see":
        return
    clause = draft.clause
    clause.mood = _mood_with(clause, token)
    clause.verb = "belong" if clause.things and token.value == "go" else token.value
    clause.word, draft.joint = token.text, ""


def _is_happening(draft: Draft, verb: Token) -> bool:
    """ "before it melts", "so they don't freeze": what a thing does by itself is no order."""
    clause = draft.clause
    has_subject = any(not (phrase.is_idle or phrase.is_room) for phrase in clause.things)
    is_side_clause = clause.link in ("before", "why") and clause.mood in ("aside", "remark")
    is_own = verb.form in ("base", "s") and verb.value not in ("go", "belong", "put", "want")
    return is_side_clause and has_subject and is_own and not (clause.verb or draft.joint)


def _continues(draft: Draft, verb: Token) -> bool:
    """Whether the verb belongs to the clause being read: "the milk goes", "I want it heated"."""
    clause = draft.clause
    is_complete = clause.verb == "be" or (clause.verb == "ensure" and bool(clause.places))
    if clause.verb not in _LIGHT_VERBS or (is_complete and verb.form == "base"):
        return False
    takes_subject = verb.form != "base" or verb.value in ("go", "belong", "put")
    return not clause.things or (not draft.joint and (takes_subject or clause.verb is not None))


def _mood_with(clause: Clause, verb: Token) -> Mood:
    if clause.link == "why" and not (clause.subject or clause.things) and verb.form == "base":
        return "order"  # "..., so turn it off"
    if clause.mood != "order":
        return clause.mood
    if verb.value == "want" and clause.things and all(p.is_abstract for p in clause.things):
        return "order"  # "Mum wants the pie in the fridge"
    if clause.things:
        is_told = verb.form != "base" and verb.value not in ("belong", "put")
        return "statement" if is_told and verb.text != "goes" and not clause.verb else "order"
    if clause.subject != "i":
        return "order"
    is_owned = verb.text == "have" and not clause.is_request and not clause.verb
    if is_owned or (verb.form == "ed" and clause.verb != "want"):
        return "statement"
    return "order" if verb.value in _DELEGATED else "wish"


def _next_clause(draft: Draft, verb: Token) -> None:
    last, joint = draft.clause, draft.joint
    subject = draft.take_subject() if verb.form == "s" or verb.value == "belong" else []
    is_shared = last.mood in ("wish", "remark") or (last.mood == "negated" and joint == "or")
    is_shared = is_shared and joint != "comma" and last.link not in ("why", "before")
    draft.begin(joint, last.mood if is_shared else "order")
    draft.group.things = subject


def _copula(draft: Draft, token: Token) -> None:
    clause = draft.clause
    if draft.describes:
        if token.kind == "must":  # "a plate that needs to go in the sink"
            draft.describes = False
            if clause.verb in _LIGHT_VERBS:
                clause.verb, clause.mood = "belong", "order"
        return
    if clause.link == "purpose" and not clause.has_content:
        return  # "to be washed"
    if clause.verb not in (None, "ensure") or token.value:
        subject = [] if token.value else draft.take_subject()
        if token.value == "it":
            subject.append(Phrase(is_definite=True))
        if clause.verb == "ensure" and not any(clause.groups):
            draft.group.things += subject
            return
        if not (subject or token.value or draft.joint):
            return
        if clause.has_content:
            draft.begin()
        draft.group.things = subject
    if draft.clause.verb is None:
        _link(draft.clause, token)


def _link(clause: Clause, token: Token) -> None:
    is_awaited = clause.link == "after" or (clause.is_request and bool(clause.places))
    if is_awaited and not token.value:
        clause.verb = "ensure"  # "once it is in the sink", "... would be nice"
    elif token.kind == "must":
        clause.verb = "ensure" if token.value else "belong"
    else:
        clause.verb = "be"
        clause.mood = "statement" if clause.mood in ("order", "aside") else clause.mood
