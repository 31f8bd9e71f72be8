"""The report and the methods text of `differential`."""
