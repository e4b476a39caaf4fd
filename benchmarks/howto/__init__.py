"""How-to steps on GOLD's validation tasks, beside the nearest title and the paper."""
