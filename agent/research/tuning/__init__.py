"""A wizard's examples, and tuning the verbalizer on them."""
