"""The report and methods text of `subtypes`."""
