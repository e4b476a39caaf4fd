"""Labelled photographs for calibrating the object detector."""
