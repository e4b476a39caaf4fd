"""Makes the data for GTTP and trains it."""
