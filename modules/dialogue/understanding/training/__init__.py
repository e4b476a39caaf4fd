"""Makes the understanding model from the wording. Only this needs torch."""
