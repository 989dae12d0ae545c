"""Keeping results up to date, freezing them, and piloting with simulated listeners."""
