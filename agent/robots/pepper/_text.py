"""Makes any text safe and plain for NAOqi's speech engines."""

import re
import unicodedata

_CURRENCIES = {
    "$": ("dollar", "dollars"),
    "€": ("euro", "euros"),
    "£": ("pound", "pounds"),
    "¥": ("yen", "yen"),
    "₹": ("rupee", "rupees"),
    "¢": ("cent", "cents"),
}
_SIGN = f"[{''.join(_CURRENCIES)}]"
_AMOUNT = r"\d+(?:[.,]\d+)*(?: (?:thousand|million|billion|trillion)\b)?"
_PRICE = re.compile(rf"({_SIGN}) ?({_AMOUNT})|(?<![\d.,])({_AMOUNT}) ?({_SIGN})")
_LINE_MARK = re.compile(r"^\s*(?:#{1,6}|[-*+•>])\s+")
_EMPHASIS = re.compile(r"[*`]+|(?<!\w)_+|_+(?!\w)")
# \pau=…\ sets the voice or plays files, ^call(…) runs any method, and $name=… raises events.
_CONTROL = re.compile(r"[\\^$]")


def speakable(text: str) -> str:
    """One line with no markup or control tags; empty if there is nothing to pronounce."""
    lines = [_plain(line) for line in text.splitlines()]
    lines = [line for line in lines if line]
    # Headings and bullets need a pause after them.
    text = " ".join(
        [f"{line}." if line[-1].isalnum() else line for line in lines[:-1]] + lines[-1:]
    )
    text = _PRICE.sub(_spell_price, text)
    text = " ".join(_CONTROL.sub(" ", text).split())
    return text if any(character.isalnum() for character in text) else ""


def _plain(line: str) -> str:
    # Some voices take the escape character for a backslash.
    visible = "".join(
        character
        for character in " ".join(line.split())
        if unicodedata.category(character) not in ("Cc", "Cf", "Cs")
    )
    line = unicodedata.normalize("NFKC", visible)
    return _EMPHASIS.sub("", _LINE_MARK.sub("", line)).strip()


def _spell_price(match: re.Match[str]) -> str:
    one, many = _CURRENCIES[match[1] or match[4]]
    amount = match[2] or match[3]
    space = " " if match.string[: match.start()][-1:].isalpha() else ""
    return f"{space}{amount} {one if amount == '1' else many}"
