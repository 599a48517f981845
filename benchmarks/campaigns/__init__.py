"""Campaigns, limits and feedback: what they catch, and what they cost."""
