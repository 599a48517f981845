"""Moderators' reports: where they are kept, and which messages they decide."""
