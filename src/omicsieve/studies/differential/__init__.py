"""Which features differ with the outcome, one feature at a time."""
