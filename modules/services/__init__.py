"""Services that several modules share. Import each from its own sub-package."""
