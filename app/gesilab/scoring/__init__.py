"""Deciding whether a typed answer is right."""
