"""Finds objects in each picture."""

from modules.detector._labels import read_labels
from modules.detector._module import ObjectDetector

__all__ = ["ObjectDetector", "read_labels"]
