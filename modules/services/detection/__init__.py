"""Open-vocabulary object detectors."""

from modules.services.detection._owlvit import DEFAULT_MODEL, OwlVit

__all__ = ["DEFAULT_MODEL", "OwlVit"]
