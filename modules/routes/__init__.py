"""Following directions, and guiding people. Import each part from its own package."""
