"""`gesilab gesi` and `gesilab whis`: the auditory models on files and folders."""

from gesilab.cli.models.gesi_command import gesi
from gesilab.cli.models.whis_command import whis

__all__ = ["gesi", "whis"]
