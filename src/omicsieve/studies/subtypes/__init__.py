"""Whether a cohort is one population or several, and a panel that assigns new samples."""
