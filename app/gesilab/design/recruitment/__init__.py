"""Recruiters' links and completion codes."""
