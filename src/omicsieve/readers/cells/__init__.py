"""Stage 2: lines, worksheets and DataFrames as a `Grid` of numbers and text."""
