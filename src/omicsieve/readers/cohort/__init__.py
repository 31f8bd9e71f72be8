"""Stage 4: tables, the sample sheet and feature lists joined into a `Cohort`."""
