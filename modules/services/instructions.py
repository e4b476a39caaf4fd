"""Whether a language model's text tells a person what to do."""

import re

from modules.services.speakable import plain_text

_CLAUSE_END = re.compile(r"[.!?;:,](?:\s|$)|\s[-\u2013\u2014]\s|\u2014|\bthen\b")
_LEAD = re.compile(
    r"\W*(?:(?:first|second|third|next|now|just|please|and|so|also|always|never|do not|don't"
    r"|afterwards?|after that|\w+ly|(?:be|make) sure to|remember to|try to|i(?:'d| would)"
    r"|(?:all )?you(?:'ll| will)?(?: just)? (?:need|have|want) to(?: do is)?"
    r"|you(?:'ll| should| must| can| could| will)?"
    r"|(?:the|one) (?:\w+ )?(?:way|trick|step)(?: \w+){0,4}? is to|it(?:'s| is) best to) )*"
)
_ADVICE = re.compile(r"\bstep (?:\d|one\b)|\b(?:start|begin) by \w+ing\b|^\W*try \w+ing\b")
_OBJECT = frozenset("the a an your it them some any each both all off up down out two".split())
_ACTIONS = frozenset(
    "add apply attach bake blend boil burn chop combine connect cut disconnect dissolve drain"
    " drink fill fold fry gather grab hold ignite inject insert loosen melt mix place pour"
    " preheat press pull push put remove replace rinse rub scrub soak spray stir swallow tie"
    " tighten unplug unscrew use wash wear wipe".split()
)
"""Verbs that are known without an article behind them: "add water"."""
_NO_ORDER = frozenset(
    # Words that are no verb, or no imperative.
    "i we he she it they that this there here what which who how why where when while if because"
    " since though although but or nor not no yes all both half such quite once twice only even"
    " about above across after along among around at before behind below beside between beyond by"
    " down for from in inside into like near of off on onto out outside over past than through"
    " to toward under until up upon with within without am are be been can could did do had may"
    " might must shall should were will would saw spent went took made found left met came got"
    " said told thought knew seen kept gave today yesterday overall maybe the a an my our"
    # Courtesies, and finding one's way.
    " ask call come enjoy excuse feel find follow forgive give go have head hear hope imagine know"
    " let love mean mind need note pardon reach remember say see tell thank think visit walk want"
    " welcome wish worry".split()
)


def gives_instructions(written: str) -> bool:
    """It looks for an imperative, bare or behind words such as "first" and "you should"."""
    for clause in _CLAUSE_END.split(plain_text(written).lower().replace("’", "'")):
        verb, following, *_ = [*re.findall(r"[\w']+", _LEAD.sub("", clause, count=1)), "", ""]
        is_inflected = re.search(r"(?<!s)s$|(?<!e)ed$|[aeiou]\w*ing$|'|\d", verb)
        has_object = following in _OBJECT and verb not in _NO_ORDER and not is_inflected
        if has_object or (following and verb in _ACTIONS) or _ADVICE.search(clause):
            return True
    return False
