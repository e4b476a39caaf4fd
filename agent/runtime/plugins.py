"""Modules from other packages."""

import logging
from importlib.metadata import entry_points

from modules import Module

GROUP = "tourgraph.modules"

log = logging.getLogger(__name__)


def plugin_modules(beside: list[Module]) -> list[Module]:
    """The installed modules that can run beside these. A broken one is reported and left out."""
    found: dict[str, Module] = {}
    taken = {module.name for module in beside}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            module = entry.load()()
            if not isinstance(module, Module):
                raise TypeError("it is not a modules.Module")
            module.name = getattr(module, "name", entry.name)
            if module.name in taken | set(found):
                raise ValueError(f"another module is called {module.name}")
            if isinstance(module.types, str) or not (module.types or module.tour_ends):
                raise TypeError("its `types` must be a tuple of node types")
        except Exception as error:
            log.error("the module %s (%s) was left out: %s", entry.name, entry.value, error)
        else:
            found[module.name] = module
    # One that builds on a module which this command does not run catches up in a later command.
    while waiting := [n for n, m in found.items() if set(m.after) - taken - set(found)]:
        log.info("the module %s waits for a module that is not running", waiting[0])
        del found[waiting[0]]
    return list(found.values())
