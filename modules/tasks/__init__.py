"""Household tasks: the world's rules, and the planners that turn a command into steps."""
