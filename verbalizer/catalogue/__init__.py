"""What the robot says, as Project Fluent messages: every `.ftl` file in a language's folder.

A message that may follow "Yes," has no capital or full stop. `verbalizer.voice.say` adds them.
"""

from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fluent.runtime import FluentBundle

_NOTHING = "\uffff"
_LONGEST_ARGUMENT = 100_000


def message(id: str, /, language: str = "en", **arguments: str | float) -> str:
    """A selector sees a flag as `true` or `false`. An empty argument leaves no space behind."""
    bundle = _bundle(language)
    values = {
        name: str(value).lower() if isinstance(value, bool) else _NOTHING if value == "" else value
        for name, value in arguments.items()
    }
    pattern = bundle.get_message(id).value
    assert pattern is not None, id
    text, errors = bundle.format_pattern(pattern, values)
    if errors:
        raise ValueError(f"the message {id} cannot be worded: {errors[0]}")
    return str(text).replace(f" {_NOTHING}", "").replace(_NOTHING, "")


@cache
def _bundle(language: str) -> "FluentBundle":
    from fluent.runtime import FluentBundle, resolver
    from fluent.syntax import FluentParser

    # The library's own limit would refuse to quote a long note.
    resolver.MAX_PART_LENGTH = _LONGEST_ARGUMENT
    bundle, parser = FluentBundle([language], use_isolating=False), FluentParser(with_spans=False)
    for file in files(__package__).joinpath(language).iterdir():
        if file.name.endswith(".ftl"):
            bundle.add_resource(parser.parse(file.read_text(encoding="utf-8")))
    return bundle
