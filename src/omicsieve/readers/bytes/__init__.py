"""Stage 1: a file's bytes, decompressed and decoded into lines."""
