"""Checks on how well a listener did the task: their tone pips, headphone check and flags."""
