"""How-to requests: steps for a person to follow, planned from a library of procedures."""
