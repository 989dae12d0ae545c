"""Presenting an analysis: figures, wording, CSV text and the methods paragraph."""
