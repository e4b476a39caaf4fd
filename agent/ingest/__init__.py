"""Bringing tours into the graph: recordings, packs, and moments that are sent one by one."""
