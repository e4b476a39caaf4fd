"""The two vision models: an open-vocabulary detector, and one that takes a second look."""

from modules.services.vision._checker import DEFAULT_CHECKER, Siglip
from modules.services.vision._detector import DEFAULT_DETAIL, DEFAULT_DETECTOR, Owl
from modules.services.vision._network import Engine
from modules.services.vision._words import WordMemory

__all__ = [
    "DEFAULT_CHECKER",
    "DEFAULT_DETAIL",
    "DEFAULT_DETECTOR",
    "Engine",
    "Owl",
    "Siglip",
    "WordMemory",
]
