"""Piloting a study with simulated listeners."""
