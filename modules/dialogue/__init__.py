"""The modules that understand what is said, and reply."""
