"""A locked model on an independent cohort."""
