"""Whether a picture is worth the detector's time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from modules.protocols.vision import Array
from modules.services.pictures import decode

_WIDTH, _HEIGHT = 40, 30
_DARK, _FLAT = 12, 4
"""Grey levels, of 255."""
_FURTHEST_SHIFT = 0.25
_NEW_WHEN_MOVING, _NEW_WHEN_STILL = 0.37, 0.02
"""Shares of the view."""


def thumbnail(picture: bytes) -> Array:
    from PIL.Image import Resampling

    grey = decode(picture, 4 * _WIDTH).convert("L").resize((_WIDTH, _HEIGHT), Resampling.BOX)
    return np.asarray(grey, np.float32)


def flaw(view: Array) -> str | None:
    """Why nothing can be seen in it."""
    if view.max() < _DARK:
        return "dark"
    return "blank" if np.ptp(view) < _FLAT else None


def shows_nothing_new(view: Array, earlier: Array) -> bool:
    """Whether it is the earlier view, but for the light and a small move of the camera."""
    difference = view - earlier
    changes = np.abs(difference - np.median(difference))
    if np.median(changes) < _FLAT / 3:  # The camera stands still, so any change is an event.
        return bool((changes > 3 * _FLAT).mean() < _NEW_WHEN_STILL)
    return _changed_share(view, earlier) < _NEW_WHEN_MOVING


def _changed_share(view: Array, earlier: Array) -> float:
    """Of the view, what is new or different under the shift that fits best."""
    across, down = int(_FURTHEST_SHIFT * _WIDTH), int(_FURTHEST_SHIFT * _HEIGHT)
    padded = np.pad(earlier, ((down, down), (across, across)), constant_values=np.nan)
    differences = sliding_window_view(padded, view.shape) - view
    differences -= np.nanmean(differences, axis=(2, 3), keepdims=True)
    same = np.abs(differences) < max(0.5 * view.std(), _FLAT)
    return 1 - float(same.mean(axis=(2, 3)).max())
