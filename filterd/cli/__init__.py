"""Argument parsing and printing. Commands import their work when called, to start quickly."""
