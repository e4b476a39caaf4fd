"""From the detector's boxes to objects: how likely they are, where they stand, and searching."""

__all__ = ["detections", "evidence", "index", "merging", "scene", "search", "vocabulary"]
