"""Behavioural maps, and finding the way on them. Import each part from its own file."""
