"""Linking names to the graph by spelling, sound and meaning."""

from modules.services.names.places import PlaceLinker, linker_of
from modules.services.names.things import ThingMatch, ThingMatcher

__all__ = ["PlaceLinker", "ThingMatch", "ThingMatcher", "linker_of"]
