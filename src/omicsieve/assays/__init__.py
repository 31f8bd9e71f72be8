"""Kinds of measurement. Each is one registered class, in a module or folder of its own."""
