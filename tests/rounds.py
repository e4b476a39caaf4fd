import os

ROUNDS = int(os.environ.get("TOURGRAPH_ROUNDS") or 1)
"""Multiplies the kills and the generated examples."""
