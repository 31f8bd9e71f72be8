"""Stage 3: a `Grid` as a `ParsedTable`, with its orientation, ids and measurements."""
