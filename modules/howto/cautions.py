"""What looks like a warning. This says how early a text is said, and never that prose is not."""

import re
from collections.abc import Iterable, Iterator

LABEL = (
    r"(?:safety|warnings?|(?:pre)?cautions?|dangers?|hazards?|risks?|important|ppe|attention"
    r"|alerts?|notice|critical|careful|achtung|vorsicht|warnung|gefahr|peligro|attenzione)"
)
SIGN = (
    "(?:[⚠⛔☠☢☣⚡❗❕‼❌🚨🛑🚫🔥🔴💀]\ufe0f?"
    "|:(?:warning|no_entry|rotating_light|exclamation|bangbang|stop_sign|skull|fire|zap|x)\\w*:)"
)
_WARNING = re.compile(
    rf"{SIGN}|\b(?:{LABEL}|notes?|nb)\s*[:!]|\b(?-i:WARNING|CAUTION|DANGER)\b"
    rf"|(?:^\W*|(?<=[.!?] ))(?:{LABEL}|never|do not|don['’]t|avoid|beware|be careful|take care)\b",
    re.IGNORECASE,
)
_PAPERWORK = re.compile(
    r"(?:\w+_)?(?:id|title|name|slug|url|link|source|author|owner|date|created|updated|modified"
    r"|version|revision|tag|keyword|category|categorie|aliase|layout|template|lang|language|license"
    r"|permalink|image|icon|status|type|split|label|position|order|at|by)s?"
)


def warnings_in(texts: Iterable[str]) -> list[str]:
    """Each text from its first warning on."""
    return [text[found.start() :] for text in texts if (found := _WARNING.search(text))]


def is_warning(text: str) -> bool:
    return bool(_WARNING.match(text))


def prose_in(value: object, key: str = "") -> Iterator[str]:
    """What the fields of a JSON row or of front matter say, whatever they are called."""
    if isinstance(value, dict):
        for name, inner in value.items():
            if key or not _PAPERWORK.fullmatch(str(name).lower()):
                yield from prose_in(inner, str(name))
    elif isinstance(value, list):
        for inner in value:
            yield from prose_in(inner, key)
    elif isinstance(value, str) and any(map(str.isalpha, value)):
        # The name may be a part of the sense, as in `do_not: open the lid`.
        yield f"{key.replace('_', ' ').capitalize()}: {value}"
