"""What an operator changes by hand: names, corrections, maps, and forgetting."""
