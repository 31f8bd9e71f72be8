"""What a report is made of, and how its figures look. Assays and reports both build on it."""
