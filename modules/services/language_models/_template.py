"""Chat templates, in the dialect of Jinja that transformers defines."""

import re
import time
from typing import NoReturn

from jinja2 import Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment


def compile_template(source: str) -> Template:
    # A template comes with the model's file, so it is not trusted.
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.globals.update(raise_exception=_refuse, strftime_now=time.strftime)
    # `generation` blocks only mark text for training; `with` is a block that does nothing.
    return environment.from_string(re.sub(r"({%-?\s*(?:end)?)generation\b", r"\1with", source))


def _refuse(reason: str) -> NoReturn:
    raise TemplateError(reason)
