"""Recorded tours in any supported form, read as one stream of moments."""

from agent.recordings._model import Camera, Moment, Pose, Problem, Recording, RecordingError
from agent.recordings._open import open_recording
from agent.recordings._pictures import PictureError, checked_depth, checked_picture
from agent.recordings._simulated import write_simulated_tour

__all__ = [
    "Camera",
    "Moment",
    "PictureError",
    "Pose",
    "Problem",
    "Recording",
    "RecordingError",
    "checked_depth",
    "checked_picture",
    "open_recording",
    "write_simulated_tour",
]
