"""Training the parser on sentences that are drawn from a grammar."""
