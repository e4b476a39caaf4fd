"""The modules that find things in pictures."""
