"""User studies, tuning of the verbalizer, and their reports."""
