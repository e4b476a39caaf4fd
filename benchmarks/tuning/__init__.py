"""Tuning against all combinations. The tour is made up; the examples are model-labelled."""
