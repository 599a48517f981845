"""Dictionaries with a hierarchy of meanings, from which hypernym patterns are mined."""
