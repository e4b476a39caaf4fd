"""Finds objects in each picture."""

from modules.perception.detector._labels import read_labels
from modules.perception.detector._module import ObjectDetector

__all__ = ["ObjectDetector", "read_labels"]
