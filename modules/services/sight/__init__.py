"""From the detector's boxes to objects: how likely they are, where they stand, and searching."""
